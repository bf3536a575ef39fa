<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-jarvig-level">
    <comment>JARVIG level or project</comment>
    <icon name="landwright"/>
    <glob pattern="*.jarviglevel"/>
    <glob pattern="*.jarvigproject"/>
  </mime-type>
</mime-info>
