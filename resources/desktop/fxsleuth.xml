<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-pytorch-pt2">
    <comment>Exported PyTorch program</comment>
    <sub-class-of type="application/zip"/>
    <glob pattern="*.pt2"/>
  </mime-type>
  <mime-type type="application/x-fxsleuth-session">
    <comment>fxsleuth session</comment>
    <sub-class-of type="application/zip"/>
    <icon name="fxsleuth"/>
    <glob pattern="*.fxsleuth"/>
  </mime-type>
</mime-info>
