# `cmake --install` and the .deb. The program holds its own scripts and templates, so the files
# under share/ are for people to read and to run by hand.
include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/dropbench)

install(TARGETS dropbench)
install(DIRECTORY rulesets probes netns DESTINATION ${data} USE_SOURCE_PERMISSIONS)
install(PROGRAMS bench/fetch-kernels bench/nightly DESTINATION ${data}/bench)
install(FILES bench/kernels bench/nightly.list bench/dropbench-nightly.service
              bench/dropbench-nightly.timer DESTINATION ${data}/bench)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES README.md CHANGELOG.md DESTINATION ${CMAKE_INSTALL_DOCDIR} OPTIONAL)
install(FILES packaging/dropbench.bash RENAME dropbench
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)

# At install time, so that a plain build needs no help2man.
install(CODE "execute_process(RESULT_VARIABLE failed COMMAND [[${PROJECT_SOURCE_DIR}/packaging/manual]]
                              [[$<TARGET_FILE:dropbench>]] [[${PROJECT_BINARY_DIR}/man1]])
              if(failed)
                message(FATAL_ERROR \"Cannot make the man pages; run `sudo make deps package`\")
              endif()")
install(DIRECTORY ${PROJECT_BINARY_DIR}/man1 DESTINATION ${CMAKE_INSTALL_MANDIR})

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "dropbench <root@localhost>")
set(CPACK_PACKAGE_DESCRIPTION
    "Generates XDP programs from tcpdump rules, checks their verdicts against libpcap,
and times them in the kernel and under live traffic.")
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
    OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "bpftrace, iperf3, iproute2, gnuplot-nox | gnuplot")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "iptables, ipset, nftables")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "virtme-ng, qemu-system-x86, busybox-static, kmod, udev")
include(CPack)
