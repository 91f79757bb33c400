"""A small web in English and Chinese, and pages to train on. All of it is ours, and model-labelled."""

from typing import NamedTuple

from tests.support.loopback import Reply

EXAMPLES = {
    "jobs": [
        "Warehouse supervisor job. Full-time position with a good salary and benefits. Candidates need "
        "experience of leading a team. Apply with your resume.",
        "Browse jobs by employer, salary and location. Our recruiters match candidates with vacancies. "
        "Upload a resume and move your career on.",
        "We are hiring an engineer. The role requires a degree, strong skills and experience. Salary depends "
        "on the interview. Apply for this job.",
        "招聘销售经理，月薪八千，要求本科学历，三年工作经验。岗位职责：开发客户。福利待遇好，请投递简历。",
        "人才招聘：企业发布职位，求职者投递简历。按行业、薪资、学历和工作经验找工作，面试通知及时。",
        "诚聘软件工程师，全职岗位。任职要求：本科学历，有开发经验。薪资面议，福利齐全，应聘请带简历参加面试。",
    ],
    "books": [
        "A novel by a prize-winning author. Paperback, 320 pages. Publisher, ISBN and edition. Readers "
        "praise this book as the best fiction of its kind.",
        "Bestselling books in fiction, history and poetry. Hardcover and paperback editions from every "
        "publisher, signed by the author.",
        "We stock rare books. Look up a title, an author or an ISBN, and read a chapter of a novel.",
        "长篇小说，作者获得文学奖。出版社：人民文学出版社，平装，定价四十五元。本书内容简介与目录，读者好评。",
        "网上书店，畅销图书排行：小说、文学、历史、教材。按书名、作者、出版社选购正版图书，新书上架。",
        "图书简介：本书是作者的散文集，精装出版，定价三十元。目录、书评、读者试读。",
    ],
    "rentals": [
        "Two-bedroom apartment to rent, furnished, with a kitchen and a bathroom. Monthly rent excludes the "
        "deposit. The landlord offers a long lease.",
        "Flats and houses for rent. Tenants compare rental properties by bedrooms, rent and neighbourhood.",
        "Studio apartment with parking and a balcony. Lease from spring; deposit is held for the tenant. "
        "Ask the landlord to see the property.",
        "整租两室一厅，精装修，租金三千，押一付三。小区靠近地铁，家具家电齐全，房东直租，随时看房。",
        "租房频道：个人房源，整租合租公寓。按区域、租金、户型、面积找出租房屋，无中介费。",
        "合租主卧出租，面积二十平米，朝南，楼层好。小区安静，租金含物业，押金一个月，房源真实。",
    ],
}


class SampleForm(NamedTuple):
    html: str
    is_interface: bool  # of a database of the site's own


def _interface(html):
    return SampleForm(html, is_interface=True)


def _other(html):
    return SampleForm(html, is_interface=False)


FORMS = {
    "job search": _interface(
        '<form action="/vacancies"><label for=w>What</label><input id=w name=what><label for=l>Where</label>'
        "<input id=l name=loc><select name=hours><option value=''>Any<option value=f>Full time</select>"
        "<button>Find jobs</button></form>"
    ),
    "site box": _interface(
        '<form action="/s"><input name=q><button><i class="fa fa-search"></i></button></form>'
    ),
    "catalogue": _interface(
        '<form action="/catalogue" method=post>Title <input name=t> Author <input name=a> ISBN <input name=i>'
        "<input type=submit value=Go></form>"
    ),
    "flat filter": _interface(
        "<form>Location <select name=l><option>North<option>South</select> Bedrooms <select name=b><option>1"
        "<option>2</select> Max price <input type=number name=p><button>Show homes</button></form>"
    ),
    "职位查询": _interface(
        '<table><form action="/zw.asp" method=post><input type=hidden name=act value=1><tr><td>职位名称：'
        "<td><input name=zwmc><tr><td>工作地点：<td><select name=dd><option value=0>不限<option value=1>北京"
        '</select><tr><td><input type=submit value="查 询"></td></tr></form></table>'
    ),
    "图书检索": _interface(
        '<form action="/opac"><input type=radio name=by value=t>书名<input type=radio name=by value=a>作者'
        '<input name=v><input type=submit value="檢索"></form>'
    ),
    "找房": _interface(
        '<form action="/zf">区域<select name=qy><option>朝阳<option>海淀</select>租金<select name=zj>'
        '<option>不限</select><a href="javascript:go()">开始找房</a></form>'
    ),
    "站内搜索": _interface(
        '<form action="/so"><input name=n placeholder="请输入关键词"><button>搜索</button></form>'
    ),
    "login": _other(
        '<form action="/session" method=post><input name=user><input type=password name=pw>'
        "<button>Sign in</button></form>"
    ),
    "alert": _other(
        '<form action="/alerts" method=post>Get this search by e-mail <input type=email name=e>'
        "<button>Subscribe</button></form>"
    ),
    "comment": _other(
        "<form method=post><input name=who><textarea name=t></textarea><button>Post</button></form>"
    ),
    "cart": _other(
        '<form action="/bag" method=post><input name=qty value=1><button>Add to bag</button></form>'
    ),
    "google": _other(
        '<form action="https://www.google.com/search"><input name=q><input type=submit value=Search></form>'
    ),
    "登录": _other(
        '<form action="/dl" method=post>用户名<input name=u>密码<input type=password name=p>'
        '<input type=submit value="登 录"></form>'
    ),
    "留言": _other(
        '<form action="/ly" method=post>姓名<input name=xm>'
        "<textarea name=nr></textarea><button>提交</button></form>"
    ),
    "发布房源": _other(
        '<form action="/fb" method=post>区域<select name=qy><option>朝阳</select>租金<input name=zj>'
        "联系电话<input name=lxdh><button>发布</button></form>"
    ),
    "投票": _other(
        '<form action="/tp"><input type=radio name=x value=1>满意<input type=radio name=x value=2>'
        "不满意<input type=submit value=投票></form>"
    ),
    "百度": _other('<form action="//www.baidu.com/s"><input name=wd><input type=submit value=搜索></form>'),
}


class SampleSite(NamedTuple):
    subject: str | None
    texts: list[str]  # a page each; the first is the home page
    forms: list[str]  # the first is on every page, and the others on the last only
    charset: str = "utf-8"

    def forms_on(self, number):
        return self.forms if number == len(self.texts) - 1 else self.forms[:1]

    def routes(self):
        paths = ["/", *(f"/page/{number}" for number in range(1, len(self.texts)))]
        headers = {"Content-Type": f"text/html; charset={self.charset}"}
        routes = {}
        for number, (path, text) in enumerate(zip(paths, self.texts, strict=True)):
            forms = "".join(FORMS[name].html for name in self.forms_on(number))
            link = (
                f'<a href="/page/{number + 1}">&gt;</a>'
                if number + 1 < len(paths)
                else '<a href="/">&lt;</a>'
            )
            routes[path] = Reply(f"<body><p>{text}</p>{forms}{link}".encode(self.charset), headers=headers)
        return routes


SITES = [
    SampleSite(
        "jobs",
        [
            "Thousands of vacancies from employers who are hiring. Compare salaries and apply in minutes.",
            "Night nurse, permanent position. Salary by experience. Candidates apply with a resume.",
            "Bus driver job. Training given, good benefits. The employer interviews candidates weekly.",
        ],
        ["job search", "login", "alert", "google"],
    ),
    SampleSite(
        "jobs",
        [
            "江城人才网汇集本地企业招聘职位，求职者可在线投递简历。",
            "会计岗位，要求大专学历，两年工作经验，月薪六千，福利好。",
        ],
        ["职位查询", "登录", "百度", "留言"],
        "gbk",
    ),
    SampleSite(
        "jobs",
        [
            "A recruiter's diary: what employers look for in a resume, and how candidates get the job.",
            "Talking about salary at an interview, when you have the skills but little experience.",
        ],
        ["google", "comment"],
    ),
    SampleSite(
        "books",
        [
            "Second-hand books: novels, poetry and history, in paperback and hardcover.",
            "First edition of the author's last novel, from a small publisher. A fine book.",
        ],
        ["catalogue", "cart", "login"],
    ),
    SampleSite(
        "books",
        [
            "市立圖書館藏書目錄：小說、文學、歷史圖書，讀者可按書名與作者借閱。",
            "新書通報：本書作者的長篇小說，由文藝出版社出版。",
        ],
        ["图书检索", "登录", "投票"],
    ),
    SampleSite(
        "rentals",
        [
            "Apartments and houses to rent, straight from landlords. No fees for tenants.",
            "Furnished flat, three bedrooms and a new kitchen. Rent is monthly; a deposit secures the lease.",
        ],
        ["flat filter", "alert", "comment"],
    ),
    SampleSite(
        "rentals",
        [
            "安居租房，每天都有房东出租的公寓房源，整租合租都有。",
            "地铁旁小区一居室出租，面积五十平米，租金四千，家电齐全。",
        ],
        ["找房", "发布房源", "百度"],
    ),
    SampleSite(
        None,
        [
            "Weeknight recipes: soups, stews and bread, with few ingredients and little washing-up.",
            "Fry the onion in butter, stir in the rice and stock, and simmer. No experience is needed.",
        ],
        ["site box", "comment"],
    ),
    SampleSite(
        None,
        [
            "足球联赛昨晚结束，主队凭借点球夺得冠军，球迷彻夜庆祝。",
            "主教练表示，年轻球员缺少比赛经验，球队将加强训练。",
        ],
        ["站内搜索", "投票", "登录"],
    ),
]


def write_examples(folder):
    for subject, texts in EXAMPLES.items():
        (folder / subject).mkdir(parents=True)
        for number, text in enumerate(texts):
            page = f'<meta charset="utf-8"><p>{text}</p>'
            (folder / subject / f"{number}.html").write_text(page, encoding="utf-8")
    return folder
