"""Words whose meaning matters to a match, in English and Chinese."""

from pagefold.matching.forms.terms import Mark, Term, fenced


def _marked(mark: Mark, entries: str) -> dict[str, Term]:
    """Entries are split by spaces. In "grey=gray" the later spellings stand for the first."""
    groups = [entry.split("=") for entry in entries.split()]
    return {spelling: (fenced(group[0]), mark) for group in groups for spelling in group}


STOP_WORDS = frozenset("the a an of and for with in on at to by from w de la le el et 的".split())

LEGAL_FORMS = frozenset(
    """ltd limited inc incorporated llc llp lp plc corp corporation co company gmbh ag kg sa sas sarl srl spa
    bv nv ab oy pty pte pvt kk ooo sdn bhd""".split()
)
CHINESE_LEGAL_FORMS = "有限责任公司|有限公司|有限合伙|总公司|公司|株式会社"

_NUMBERS = _marked(
    Mark.NUMBER,
    """1=one=first 2=two=second=ii 3=three=third=iii 4=four=fourth=iv 5=five=fifth 6=six=sixth=vi
    7=seven=seventh=vii 8=eight=eighth=viii 9=nine=ninth=ix 10=ten=tenth 11=eleven=xi 12=twelve=xii
    上册=上卷=上集 中册=中卷 下册=下卷=下集""",
)
_DIRECTIONS = _marked(
    Mark.DIRECTION,
    """north=northern south=southern east=eastern west=western northeast northwest southeast southwest
    upper lower left right front rear inner=indoor outer=outdoor""",
)
_AUDIENCES = _marked(
    Mark.AUDIENCE,
    """men=mens=male=男=男士=男款=男式=男装 women=womens=female=ladies=女=女士=女款=女式=女装
    boys=男童 girls=女童 kids=儿童""",
)
_COLOURS = _marked(
    Mark.COLOUR,
    """black=blk=黑色=黑 white=wht=白色=白 red=红色=红 blue=蓝色=蓝 green=绿色=绿 yellow=黄色
    pink=粉色=粉红色 purple=violet=紫色=紫 orange=橙色 brown=棕色 grey=gray=灰色=灰 silver=银色 gold=金色
    beige=米色 navy bronze ivory teal turquoise burgundy khaki graphite bisque""",
)
_SIZES = _marked(Mark.SIZE, "xs small=小号 medium=中号 large=大号 xl xxl=2xl xxxl=3xl twin queen king")
_EDITIONS = _marked(
    Mark.EDITION,
    """pro=professional plus max mini ultra lite se air deluxe=dlx premium premier standard=std basic
    enterprise ultimate platinum upgrade=upg=upgr academic refurbished=renewed=翻新 青春版 标准版 豪华版""",
)
_ACCESSORIES = _marked(
    Mark.ACCESSORY,
    """case cover sleeve strap charger cable adapter=adaptor battery protector holder mount stand bag refill
    replacement remote dock 保护套 保护壳 手机壳 充电器 数据线 贴膜 钢化膜 支架 配件""",
)

TITLE_WORDS = {
    **_marked(
        Mark.LIGHT,
        """new volume=vol edition=ed version=ver=v part=pt number=no series model size color=colour
        新款 正品 包邮""",
    ),
    **_NUMBERS,
    **_DIRECTIONS,
    **_AUDIENCES,
    **_COLOURS,
    **_marked(Mark.GENERATION, "jr=junior sr=senior 初级 中级 高级"),
    **_SIZES,
    **_EDITIONS,
    **_ACCESSORIES,
}

ORGANIZATION_WORDS = {
    **_marked(
        Mark.WORD,
        """saint=st mount=mt university=univ institute=inst national=natl association=assn=assoc
        department=dept brothers=bros manufacturing=mfg management=mgmt laboratory=lab=labs=laboratories
        technology=technologies=tech""",
    ),
    **_marked(
        Mark.LIGHT,
        """group=grp holdings=holding international=intl services=service=svcs centre=center=ctr restaurant
        shop store number=no""",
    ),
    **_marked(Mark.EDITION, "branch"),
    **_NUMBERS,
    **_DIRECTIONS,
    **_AUDIENCES,
}
CHINESE_BRANCH = "分公司"
CHINESE_LIGHT_WORDS = "股份|集团|控股|实业|发展|有限|分店|[省市店]"

ADDRESS_WORDS = {
    **_marked(
        Mark.LIGHT,
        """st=street=str=saint rd=road ave=avenue=av blvd=boulevard ln=lane dr=drive ct=court pl=place
        sq=square hwy=highway pkwy=parkway ter=terrace cres=crescent cir=circle way
        ste=suite=unit=apt=apartment=flat=room=rm
        fl=floor bldg=building no=number""",
    ),
    **_marked(
        Mark.DIRECTION, "n=north s=south e=east w=west ne=northeast nw=northwest se=southeast sw=southwest"
    ),
    **_NUMBERS,
}
CHINESE_ADDRESS_WORDS = "街道|大道|交叉口|附近|单元|[省市区县镇路街号楼层室幢栋]"

HONORIFICS = frozenset("mr mrs ms miss mx dr prof professor sir dame rev phd md esq 先生 女士".split())
GENERATIONS = _marked(Mark.GENERATION, "jr=junior=jnr sr=senior=snr ii iii iv")
# Characters that are read differently as a surname.
SURNAME_READINGS = {
    "曾": "zeng",
    "单": "shan",
    "解": "xie",
    "仇": "qiu",
    "区": "ou",
    "朴": "piao",
    "查": "zha",
    "乐": "yue",
    "翟": "zhai",
    "沈": "shen",
}
DOUBLE_SURNAMES = ("欧阳", "司马", "上官", "诸葛", "司徒", "皇甫", "夏侯", "东方", "慕容", "令狐")


def _units(mark: Mark, base: str, entries: str) -> dict[str, tuple[Mark, str, float]]:
    """In "1000:kg=kilo", either spelling is 1000 of the base unit."""
    sized = (entry.split(":") for entry in entries.split())
    return {unit: (mark, base, float(size)) for size, units in sized for unit in units.split("=")}


UNITS = {
    **_units(Mark.BYTES, "mb", "1:mb 1000:gb=gig 1000000:tb=t"),
    **_units(Mark.LENGTH, "mm", "1:mm=毫米 10:cm=厘米 1000:m=meter=meters=metre=metres=米"),
    **_units(Mark.INCHES, "in", "1:in=inch=inches=\"=''=英寸=寸 12:ft=foot=feet"),
    **_units(
        Mark.MASS,
        "g",
        "0.001:mg 1:g=gram=grams=克 500:斤 1000:kg=千克=公斤 28.35:oz=ounce=ounces 453.6:lb=lbs=pound=pounds",
    ),
    **_units(Mark.VOLUME, "ml", "1:ml=毫升 10:cl 1000:l=litre=litres=liter=liters=升"),
    **_units(
        Mark.COUNT, "pk", "1:pack=pk=pcs=pc=piece=pieces=count=ct=user=users=件=个=只=支=片=包=瓶=袋=盒=罐"
    ),
    **_units(Mark.RATING, "w", "1:w=watt=watts=瓦 1000:kw"),
    **_units(Mark.RATING, "v", "1:v=volt=volts"),
    **_units(Mark.RATING, "mah", "1:mah=毫安"),
    **_units(Mark.RATING, "mhz", "1:mhz 1000:ghz"),
    **_units(Mark.RATING, "mp", "1:mp=megapixel=megapixels"),
}

# Texts that stand for no value at all, without their spaces and punctuation.
PLACEHOLDERS = frozenset(
    """na none null nil nan unknown unspecified notavailable notapplicable doesnotapply tbd tba undefined
    pending noname untitled 无 暂无 未知 不详 其他""".split()
)
NAMES_LIKE_PLACEHOLDERS = frozenset({"na", "nan", "nil"})
