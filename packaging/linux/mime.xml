<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-losslab-scene">
    <comment>LossLab scene</comment>
    <comment xml:lang="zh_CN">LossLab 场景</comment>
    <sub-class-of type="application/json"/>
    <icon name="losslab"/>
    <glob pattern="*.losslab"/>
  </mime-type>
  <mime-type type="application/x-losslab-lesson">
    <comment>LossLab lesson</comment>
    <comment xml:lang="zh_CN">LossLab 课程</comment>
    <sub-class-of type="application/json"/>
    <icon name="losslab"/>
    <glob pattern="*.losslesson"/>
  </mime-type>
</mime-info>
