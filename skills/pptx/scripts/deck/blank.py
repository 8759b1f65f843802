"""The master, the layouts and the theme of a deck that starts from nothing."""

from pathlib import Path

from .markup import Box, element, find, placeholder, shape_tree
from .package import OFFICE, Package

_THEME = Path(__file__).parents[2] / "assets" / "theme.xml"
_TITLE = Box(2, 1, 29.87, 2.8)
_BODY = Box(2, 4.2, 29.87, 13)
_NUMBER = 'type="sldNum" sz="quarter" idx="12"'
_COLOURS = (
    '<p:clrMap bg1="lt1" tx1="dk1" bg2="lt2" tx2="dk2" hlink="hlink" folHlink="folHlink" '
    + " ".join(f'accent{n}="accent{n}"' for n in range(1, 7))
    + "/>"
)
# Ids of masters and layouts start here, above those of slides.
_FIRST_ID = 2**31


def blank() -> Package:
    package = Package()
    root = element(
        '<p:presentation><p:sldMasterIdLst/><p:sldSz cx="12192000" cy="6858000"/>'
        '<p:notesSz cx="6858000" cy="9144000"/></p:presentation>'
    )
    main = package.add("ppt/presentation.xml", f"{OFFICE}.presentationml.presentation.main+xml", root)
    package.relate("", "officeDocument", main)
    settings = element("<p:presentationPr/>")
    kind = f"{OFFICE}.presentationml.presProps+xml"
    package.relate(main, "presProps", package.add("ppt/presProps.xml", kind, settings))
    master = add_part(package, "slideMaster", _master())
    package.relate(main, "theme", _add_theme(package, master))
    name = package.relate(main, "slideMaster", master)
    root[0].append(element(f'<p:sldMasterId id="{_FIRST_ID}" r:id="{name}"/>'))
    [listed] = find(package.xml(master), "p:sldLayoutIdLst")
    for number, xml in enumerate(_layouts(), _FIRST_ID + 1):
        layout = add_part(package, "slideLayout", xml)
        package.relate(layout, "slideMaster", master)
        name = package.relate(master, "slideLayout", layout)
        listed.append(element(f'<p:sldLayoutId id="{number}" r:id="{name}"/>'))
    return package


def add_part(package: Package, kind: str, xml: str) -> str:
    return package.add(f"ppt/{kind}s/{kind}{{}}.xml", f"{OFFICE}.presentationml.{kind}+xml", element(xml))


def notes_master(package: Package) -> str:
    """Gives the deck's, which it makes if there is none."""
    main = package.first("", "officeDocument")
    if master := package.first(main, "notesMaster"):
        return master
    shapes = slide_image(Box(1.9, 2, 15.24, 8.57))
    shapes += placeholder(3, "Notes", 'type="body" idx="1"', Box(1.9, 11.5, 15.24, 12))
    xml = f"<p:notesMaster><p:cSld>{shape_tree(shapes)}</p:cSld>{_COLOURS}</p:notesMaster>"
    master = add_part(package, "notesMaster", xml)
    _add_theme(package, master)
    name = package.relate(main, "notesMaster", master)
    listed = element(f'<p:notesMasterIdLst><p:notesMasterId r:id="{name}"/></p:notesMasterIdLst>')
    find(package.xml(main), "p:sldMasterIdLst")[0].addnext(listed)
    return master


def slide_image(box: Box | None = None) -> str:
    """The small copy of its slide on a page of notes."""
    return placeholder(2, "Slide", 'type="sldImg" idx="2"', box, body="")


def _add_theme(package: Package, master: str) -> str:
    theme = package.add("ppt/theme/theme{}.xml", f"{OFFICE}.theme+xml", _THEME.read_bytes())
    package.relate(master, "theme", theme)
    return theme


def _master() -> str:
    number = _number(_body(12, "ctr", 'algn="r"'))
    shapes = placeholder(2, "Title", 'type="title"', _TITLE, '<a:bodyPr anchor="ctr"/><a:p/>')
    shapes += placeholder(3, "Text", 'type="body" idx="1"', _BODY)
    shapes += placeholder(9, "Slide Number", _NUMBER, Box(27.87, 17.5, 4, 1), number)
    bullets = "".join(
        f'<a:lvl{level}pPr marL="{level * 320_000}" indent="-320000"><a:spcBef><a:spcPts val="800"/>'
        '</a:spcBef><a:buFont typeface="Arial"/><a:buChar char="•"/>'
        f'{_font(size, "tx1", "mn")}</a:lvl{level}pPr>'
        for level, size in enumerate((24, 20, 18, 18, 18), 1)
    )
    return (
        '<p:sldMaster><p:cSld><p:bg><p:bgRef idx="1001"><a:schemeClr val="bg1"/></p:bgRef></p:bg>'
        f"{shape_tree(shapes)}</p:cSld>{_COLOURS}<p:sldLayoutIdLst/><p:txStyles>"
        f'<p:titleStyle><a:lvl1pPr algn="l">{_font(32, "tx2", "mj", bold=True)}</a:lvl1pPr></p:titleStyle>'
        f"<p:bodyStyle>{bullets}</p:bodyStyle><p:otherStyle/></p:txStyles></p:sldMaster>"
    )


def _layouts() -> list[str]:
    title = placeholder(2, "Title", 'type="title"')
    number = placeholder(9, "Slide Number", _NUMBER, body=_number("<a:bodyPr/><a:p/>"))
    above, below = Box(3, 4, 27.87, 6), Box(3, 10.8, 27.87, 4)
    rule = (
        '<p:sp><p:nvSpPr><p:cNvPr id="8" name="Rule"/><p:cNvSpPr/><p:nvPr userDrawn="1"/></p:nvSpPr><p:spPr>'
        f'{Box(3.25, 10.3, 4, 0.15).xml()}<a:prstGeom prst="rect"/>'
        '<a:solidFill><a:schemeClr val="accent1"/></a:solidFill></p:spPr></p:sp>'
    )
    cover = placeholder(2, "Title", 'type="ctrTitle"', above, _body(44, "b"))
    cover += placeholder(3, "Subtitle", 'type="subTitle" idx="1"', below, _body(24, "t"))
    section = placeholder(2, "Title", 'type="title"', above, _body(38, "b"))
    section += placeholder(3, "Text", 'type="body" idx="1"', below, _body(20, "t"))
    columns = placeholder(3, "Left", 'idx="1"', _BODY._replace(width=14.4))
    columns += placeholder(4, "Right", 'idx="2"', _BODY._replace(left=17.47, width=14.4))
    return [
        f'<p:sldLayout type="{kind}"><p:cSld name="{name}">{shape_tree(shapes)}</p:cSld></p:sldLayout>'
        for kind, name, shapes in (
            ("title", "Title Slide", cover + rule),
            ("obj", "Title and Content", title + placeholder(3, "Content", 'idx="1"') + number),
            ("twoObj", "Two Content", title + columns + number),
            ("secHead", "Section Header", section + rule + number),
            ("titleOnly", "Title Only", title + number),
            ("blank", "Blank", ""),
        )
    ]


def _body(size: int, anchor: str, alignment: str = "") -> str:
    return (
        f'<a:bodyPr anchor="{anchor}"/><a:lstStyle><a:lvl1pPr marL="0" indent="0" {alignment}>'
        f'<a:buNone/><a:defRPr sz="{size}00"/></a:lvl1pPr></a:lstStyle><a:p/>'
    )


def _number(body: str) -> str:
    field = '<a:fld id="{3D1B7A52-8C4E-4F60-9A17-52E0C6B9D841}" type="slidenum"><a:t>‹#›</a:t></a:fld>'
    return body.replace("<a:p/>", f"<a:p>{field}</a:p>")


def _font(size: int, colour: str, face: str, bold: bool = False) -> str:
    return (
        f'<a:defRPr sz="{size}00" b="{bold:d}"><a:solidFill><a:schemeClr val="{colour}"/></a:solidFill>'
        f'<a:latin typeface="+{face}-lt"/></a:defRPr>'
    )
