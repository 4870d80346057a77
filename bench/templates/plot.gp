reset
set encoding utf8
ink = '#24292f'
faint = '#d8dee4'
set border 3 linecolor rgb '#8c959f'
set tics nomirror out scale 0.5 textcolor rgb ink
set style fill solid 1 noborder

set style textbox opaque noborder
set xtics offset 0,0.5
set xlabel offset 0,1.1
set ylabel offset 1,0
unset key
start(low, high) = high > low ? low : NaN # no whisker without an interval
