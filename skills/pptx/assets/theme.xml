<?xml version="1.0" encoding="UTF-8" standalone="yes"?>
<a:theme xmlns:a="http://schemas.openxmlformats.org/drawingml/2006/main" name="Plain">
  <a:themeElements>
    <a:clrScheme name="Plain">
      <a:dk1><a:srgbClr val="1F2328"/></a:dk1>
      <a:lt1><a:srgbClr val="FFFFFF"/></a:lt1>
      <a:dk2><a:srgbClr val="17365D"/></a:dk2>
      <a:lt2><a:srgbClr val="F1F4F8"/></a:lt2>
      <a:accent1><a:srgbClr val="2563A8"/></a:accent1>
      <a:accent2><a:srgbClr val="E08A1E"/></a:accent2>
      <a:accent3><a:srgbClr val="2E8B6F"/></a:accent3>
      <a:accent4><a:srgbClr val="B8433F"/></a:accent4>
      <a:accent5><a:srgbClr val="7A5BA6"/></a:accent5>
      <a:accent6><a:srgbClr val="6B7785"/></a:accent6>
      <a:hlink><a:srgbClr val="2563A8"/></a:hlink>
      <a:folHlink><a:srgbClr val="7A5BA6"/></a:folHlink>
    </a:clrScheme>
    <a:fontScheme name="Plain">
      <a:majorFont><a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/></a:majorFont>
      <a:minorFont><a:latin typeface="Arial"/><a:ea typeface=""/><a:cs typeface=""/></a:minorFont>
    </a:fontScheme>
    <a:fmtScheme name="Plain">
      <a:fillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:fillStyleLst>
      <a:lnStyleLst>
        <a:ln w="6350"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="12700"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
        <a:ln w="19050"><a:solidFill><a:schemeClr val="phClr"/></a:solidFill></a:ln>
      </a:lnStyleLst>
      <a:effectStyleLst>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
        <a:effectStyle><a:effectLst/></a:effectStyle>
      </a:effectStyleLst>
      <a:bgFillStyleLst>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
        <a:solidFill><a:schemeClr val="phClr"/></a:solidFill>
      </a:bgFillStyleLst>
    </a:fmtScheme>
  </a:themeElements>
</a:theme>
