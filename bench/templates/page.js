'use strict';

function show(figure, index) {
  const views = figure.querySelectorAll('.view');
  views.forEach((view, i) => { view.hidden = i !== index; });
  const output = figure.querySelector('output');
  if (output) output.textContent = views[index].dataset.label;
}

// A run chosen in one menu is chosen in every menu that has it.
document.addEventListener('input', ({ target }) => {
  show(target.closest('figure'), target.selectedIndex ?? target.valueAsNumber);
  if (target.tagName !== 'SELECT') return;
  for (const menu of document.querySelectorAll('select')) {
    const index = [...menu.options].findIndex((option) => option.text === target.value);
    if (menu === target || index < 0) continue;
    menu.selectedIndex = index;
    show(menu.closest('figure'), index);
  }
});

// The browser's own tooltips come late, and never on a touch screen.
for (const title of document.querySelectorAll('.tip > title')) {
  title.parentNode.setAttribute('aria-label', title.textContent);
  title.remove();
}

const tip = document.getElementById('tip');

function point(event) {
  const mark = event.target.closest('.tip');
  tip.hidden = !mark;
  if (!mark) return;
  tip.textContent = mark.getAttribute('aria-label');
  const room = document.documentElement.clientWidth - tip.offsetWidth - 8;
  tip.style.left = `${Math.max(8, Math.min(event.clientX + 12, room))}px`;
  tip.style.top = `${event.clientY - tip.offsetHeight - 10}px`;
}

document.addEventListener('pointermove', point);
document.addEventListener('pointerdown', point);
