; The per-user installer, which needs no administrator. packaging/make.py defines VERSION, APP, ICON, REMOVALS and OUT.
; Users' settings, lessons and unsaved work are in %LOCALAPPDATA%\LossLab, which nothing here touches.

Unicode true
ManifestDPIAware true
RequestExecutionLevel user
SetCompressor /SOLID lzma

!include MUI2.nsh
!include LogicLib.nsh

!define UNINSTALL_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\LossLab"

Name "LossLab"
OutFile "${OUT}"
InstallDir "$LOCALAPPDATA\Programs\LossLab"
InstallDirRegKey HKCU "${UNINSTALL_KEY}" "InstallLocation"

VIProductVersion "${VERSION}.0"
VIAddVersionKey /LANG=0 "ProductName" "LossLab"
VIAddVersionKey /LANG=0 "FileDescription" "LossLab setup"
VIAddVersionKey /LANG=0 "FileVersion" "${VERSION}"
VIAddVersionKey /LANG=0 "LegalCopyright" "The LossLab contributors"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_FINISHPAGE_RUN "$INSTDIR\losslab.exe"
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English
!insertmacro MUI_LANGUAGE SimpChinese

LangString StillOpen ${LANG_ENGLISH} "Close LossLab, and then try again."
LangString StillOpen ${LANG_SIMPCHINESE} "请先关闭 LossLab，然后重试。"

; A program that is running cannot be opened for writing.
!macro RequireClosed
  ${DoWhile} ${FileExists} "$INSTDIR\losslab.exe"
    ClearErrors
    FileOpen $0 "$INSTDIR\losslab.exe" a
    ${IfNot} ${Errors}
      FileClose $0
      ${Break}
    ${EndIf}
    MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION "$(StillOpen)" /SD IDCANCEL IDRETRY +2
    Abort
  ${Loop}
!macroend

!macro Associate SUFFIX KIND TITLE
  WriteRegStr HKCU "Software\Classes\${SUFFIX}" "" "${KIND}"
  WriteRegStr HKCU "Software\Classes\${KIND}" "" "${TITLE}"
  WriteRegStr HKCU "Software\Classes\${KIND}\DefaultIcon" "" "$INSTDIR\losslab.exe,0"
  WriteRegStr HKCU "Software\Classes\${KIND}\shell\open\command" "" '"$INSTDIR\losslab.exe" open --in-window "%1"'
!macroend

!macro Dissociate SUFFIX KIND
  DeleteRegKey HKCU "Software\Classes\${SUFFIX}"
  DeleteRegKey HKCU "Software\Classes\${KIND}"
!macroend

!macro TellExplorer
  System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)"
!macroend

Section
  !insertmacro RequireClosed
  ${If} ${FileExists} "$INSTDIR\uninstall.exe"
    ; An older version removes its own files, so that no stale library is left to be loaded.
    ExecWait '"$INSTDIR\uninstall.exe" /S _?=$INSTDIR'
  ${EndIf}
  SetOutPath "$INSTDIR"
  File /r "${APP}\*"
  WriteUninstaller "$INSTDIR\uninstall.exe"
  SetOutPath "$DOCUMENTS" ; where the shortcut starts
  CreateShortcut "$SMPROGRAMS\LossLab.lnk" "$INSTDIR\losslab.exe"
  !insertmacro Associate ".losslab" "LossLab.Scene" "LossLab scene"
  !insertmacro Associate ".losslesson" "LossLab.Lesson" "LossLab lesson"
  !insertmacro TellExplorer
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayName" "LossLab"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayVersion" "${VERSION}"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "DisplayIcon" "$INSTDIR\losslab.exe"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "Publisher" "The LossLab contributors"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "InstallLocation" "$INSTDIR"
  WriteRegStr HKCU "${UNINSTALL_KEY}" "UninstallString" '"$INSTDIR\uninstall.exe"'
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoModify" 1
  WriteRegDWORD HKCU "${UNINSTALL_KEY}" "NoRepair" 1
SectionEnd

Section Uninstall
  !insertmacro RequireClosed
  !include "${REMOVALS}"
  Delete "$INSTDIR\uninstall.exe"
  RMDir "$INSTDIR" ; only if the user has left nothing in it
  Delete "$SMPROGRAMS\LossLab.lnk"
  !insertmacro Dissociate ".losslab" "LossLab.Scene"
  !insertmacro Dissociate ".losslesson" "LossLab.Lesson"
  !insertmacro TellExplorer
  DeleteRegKey HKCU "${UNINSTALL_KEY}"
SectionEnd
