"""Words that say nothing of a page's subject."""

# English has no tagger here, so its unwanted parts of speech are listed: they are closed classes.
_ENGLISH_GRAMMAR = """
    the and for but nor yet not are was were been being has have had does did doing can could may might must
    shall should will would you your yours she her hers him his its our ours they them their this that these
    those who whom whose which what when where why how all any both each every few many more most much other
    another some such only own same than too very just also then there here now again once ever never about
    above across after against along among around before behind below between down during from into near off
    onto out over per since through under until upon via with within without while because although whether
    one two three first last next don doesn didn isn aren won get got use used using make see say said take
    like well way need want know yes back still even
"""
_ENGLISH_WEB = """
    home page site website web online search find click view show hide close open menu skip top previous go
    login log sign signin signup logout register account password email mail contact help faq privacy policy
    term condition copyright right reserved inc ltd llc com www http https html link sitemap map feedback
    advertise advertisement advertising sponsored share print send submit save add select enter please
    new news blog rss feed facebook twitter google mobile app cookie javascript browser loading detail info
    information result list read free best popular related latest today day time year week month comment
    user member service support center subscribe newsletter follow friend name number type date welcome
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep oct nov dec monday tuesday wednesday thursday friday saturday sunday
"""
_CHINESE = """
    首页 主页 网站 网页 页面 本站 网址 登录 登陆 注册 退出 密码 用户 用户名 账号 帐号 会员
    邮箱 搜索 查询 查看 点击 返回 顶部 导航 地图 关于 联系 联系方式 帮助 中心 版权 版权所有 所有
    隐私 政策 条款 声明 法律 协议 备案 许可证 网安 公网 友情链接 链接 广告 服务 客服 反馈 意见
    分享 收藏 关注 下载 客户端 微信 微博 二维码 扫码 更多 全部 最新 热门 推荐 相关 详情 详细
    信息 内容 时间 日期 发布 更新 评论 提交 确定 取消 选择 输入 欢迎 进行 可以 没有 需要
    提供 包括 使用 具有 成为 进入 作为 能够 知道 问题 情况 方面 时候 有限公司 中国
"""

STOP_WORDS = frozenset((_ENGLISH_GRAMMAR + _ENGLISH_WEB + _CHINESE).split())
