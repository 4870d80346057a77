# ansible-playbook -i INVENTORY bench/fleet.yml
# docs/kernels.md describes the variables: suite, deb, results, report and dropbench.
- name: Run dropbench on every host, and make one report
  hosts: all
  become: true
  gather_facts: false
  vars:
    checkout: "{{ playbook_dir | dirname }}"
    work: /var/lib/dropbench-fleet
    here: "{{ lookup('env', 'PWD') }}"
    results_folder: "{{ [here, results | default('results')] | path_join }}"
    report_folder: "{{ [here, report | default('report')] | path_join }}"
    prefix: "{{ '/usr' if deb is defined else '/usr/local' }}"

  tasks:
    - name: Remove the last run's sources
      ansible.builtin.file: {path: "{{ work }}/source", state: absent}

    - name: Make the work folder
      ansible.builtin.file: {path: "{{ work }}/source", state: directory, mode: "0755"}

    - name: Copy the suite
      ansible.builtin.copy:
        src: "{{ [here, suite | default(playbook_dir + '/nightly.list')] | path_join }}"
        dest: "{{ work }}/suite"
        mode: "0644"

    - name: Install from a package
      when: deb is defined
      block:
        - name: Copy the package
          ansible.builtin.copy:
            src: "{{ [here, deb] | path_join }}"
            dest: "{{ work }}/source/dropbench.deb"
            mode: "0644"
        - name: Install the package
          ansible.builtin.shell:
            cmd: apt-get install -y --reinstall ./dropbench.deb ||
              { apt-get update && apt-get install -y --reinstall ./dropbench.deb; }
            chdir: "{{ work }}/source"
          environment: {DEBIAN_FRONTEND: noninteractive}

    - name: Install from the sources
      when: deb is not defined
      block:
        - name: Pack the sources
          ansible.builtin.shell:
            cmd: tar -czf - CMakeLists.txt bench cmake docs netns packaging probes rulesets src | base64
            chdir: "{{ checkout }}"
          delegate_to: localhost
          become: false
          changed_when: false
          register: sources
        - name: Build and install
          ansible.builtin.shell:
            cmd: |
              set -e
              base64 -d | tar -xzm --no-same-owner
              packaging/deps package
              cmake -S . -B build
              cmake --build build --parallel "$(nproc)"
              cmake --install build
            stdin: "{{ sources.stdout }}"
            chdir: "{{ work }}/source"

    # A failure is held back until the results have been fetched.
    - name: Run the suite
      ansible.builtin.command:
        cmd: "{{ prefix }}/share/dropbench/bench/nightly results suite"
        chdir: "{{ work }}"
      environment: {DROPBENCH: "{{ prefix }}/bin/dropbench"}
      register: run
      ignore_errors: true

    # These include what a run that lost its connection left behind.
    - name: List the results
      ansible.builtin.find: {paths: "{{ work }}/results", patterns: "*.json"}
      register: found

    - name: Fetch the results
      ansible.builtin.fetch: {src: "{{ item }}", dest: "{{ results_folder }}/", flat: true}
      loop: "{{ found.files | map(attribute='path') | list }}"

    - name: Remove the fetched results from the host
      ansible.builtin.file: {path: "{{ item }}", state: absent}
      loop: "{{ found.files | map(attribute='path') | list }}"

    - name: Make the report
      ansible.builtin.command:
        argv:
          - "{{ dropbench | default(checkout + '/build/dropbench') }}"
          - report
          - "{{ results_folder }}"
          - -o
          - "{{ report_folder }}"
        chdir: "{{ here }}"
      delegate_to: localhost
      become: false
      run_once: true

    - name: Name the benchmarks that failed
      ansible.builtin.fail: {msg: "{{ run.stderr | default(run.msg) }}"}
      when: run is failed and run.rc != 4
