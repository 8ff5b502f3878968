test('install-interface', find_program('interface'), suite: 'install', protocol: 'tap',
     args: [meson.project_source_root() / 'include', libcudavision, plugin],
     env: {'CC': ' '.join(cc.cmd_array())})
