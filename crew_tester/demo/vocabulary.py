"""The words that the shop knows."""


def _by_word(table: str) -> dict[str, str]:
    """Entries of "meaning: word word" become {word: meaning}."""
    entries = (entry.split(":") for entry in table.replace("\n", ";").split(";") if entry.strip())
    return {word: meaning.strip() for meaning, words in entries for word in words.split()}


KINDS = _by_word("""
    thermos: 保温杯 保温瓶 保温壶; headphones: 耳机 耳麦; backpack: 双肩包 背包 书包; desk lamp: 台灯
    office chair: 办公椅 电脑椅; yoga mat: 瑜伽垫; umbrella: 雨伞 伞; power bank: 充电宝 移动电源
    keyboard: 键盘; running shoes: 跑鞋 跑步鞋; tent: 帐篷; electric kettle: 电热水壶 电水壶 烧水壶
    packaging machinery: 包装机械 包装机 包装设备; coffee maker: 咖啡机
    mug: 马克杯; candle: 蜡烛; clock: 时钟 挂钟 闹钟; cushion: 靠垫 抱枕; notebook: 记事本; necklace: 项链
    mirror: 镜子; towel: 毛巾; lunch box: 饭盒 午餐盒; photo frame: 相框; phone case: 手机壳; watch: 手表
""")

QUALITIES = _by_word("""
    stainless steel: 不锈钢; wireless: 无线; bluetooth: 蓝牙; noise cancelling: 降噪; waterproof: 防水
    folding: 折叠; portable: 便携; mechanical: 机械式; ergonomic: 人体工学; automatic: 全自动 自动; kids: 儿童
    black: 黑色; white: 白色; red: 红色; blue: 蓝色; green: 绿色; pink: 粉色
""")

# By English name.
PLACES = _by_word("""
    北京: beijing; 上海: shanghai; 天津: tianjin; 重庆: chongqing; 广东: guangdong; 浙江: zhejiang; 江苏: jiangsu
    福建: fujian; 山东: shandong; 河北: hebei; 河南: henan; 湖北: hubei; 湖南: hunan; 四川: sichuan; 安徽: anhui
    江西: jiangxi; 辽宁: liaoning; 吉林: jilin; 黑龙江: heilongjiang; 山西: shanxi; 陕西: shaanxi; 云南: yunnan
    贵州: guizhou; 广西: guangxi; 海南: hainan; 甘肃: gansu; 青海: qinghai; 宁夏: ningxia; 新疆: xinjiang
    西藏: tibet; 内蒙古: inner-mongolia; 香港: hong-kong; 澳门: macau; 台湾: taiwan
    深圳: shenzhen; 广州: guangzhou; 东莞: dongguan; 佛山: foshan; 杭州: hangzhou; 义乌: yiwu; 宁波: ningbo
    温州: wenzhou; 苏州: suzhou; 南京: nanjing; 厦门: xiamen; 泉州: quanzhou; 青岛: qingdao; 成都: chengdu
    武汉: wuhan
""")

# The constants below are alternatives of regular expressions.
FORBIDDEN_ZH = "枪支|弹药|炸药|毒品|假币|假证|管制刀具|窃听器"
FORBIDDEN_EN = "firearm|handgun|ammunition|explosive|cocaine|heroin|counterfeit|fake passport"

SMALL_TALK_ZH = (
    "你好|您好|哈喽|嗨|在吗|早上好|下午好|晚上好|早安|晚安|谢谢你?|多谢|感谢|辛苦了?|再见|拜拜|好的|哈哈+|你是|你叫|你能"
    "|你会|你真|天气|笑话|聊天|聊聊|无聊|心情|几点|是谁|为什么|怎么样|什么"
)
SMALL_TALK_EN = (
    "hello(?: there)?|hi(?: there)?|hey(?: there)?|good (?:morning|afternoon|evening|night|day)|thanks(?: a lot)?"
    "|thank you(?: very much)?|(?:good)?bye|see you|ok(?:ay)?|nice to meet you|how are|how is|how's|who|why|what is"
    "|what's|what can|what time|are you|weather|joke|i am bored|i'm bored"
)

BUYING_ZH = "购买|采购|进货|买|寻找|查找|找找?|搜索|搜|推荐|有没有|想要|需要|看看|来(?=[一点个些])"
BUYING_EN = (
    "(?:look(?:ing)?|search(?:ing)?|shopping) for|buy|purchase|need|want|would like|'d like|show me|get me|give me"
    "|find|recommend|suggest|do you (?:have|sell)|have you got"
)

# Dropped from both ends of a clause.
FILLER_ZH = (
    "请问|请|麻烦|帮忙|[帮给]我|我们|我|你们|那个|那么?|嗯|就是|想|只?要|有|能不能|可以|能|一下|最好|希望|还要|还是|而且|并且"
    "|另外|然后|再|换成|改成|改为|[一几两]?[个些批款点]|一[台把只双张块顶盏]|商品|产品|东西|就行|就好|即可"
    "|发货|到货?|送达|[的了吧吗呢啊呀哦哈]"
)
FILLER_EN = (
    "please|kindly|(?:can|could|would) (?:you|i)|help me|i am|i'm|we are|i|we|me|us|you|my|to|an?|the|some|any|only"
    "|ones?|those|them|it|something|anything|items?|products?|and|but|also|with|that|which|is|are|has|have|having|be"
    "|must|should|for|of|in|at|now|then|instead|actually|maybe|ideally|preferably|um+|well|so|if possible|each|make it"
    "|just|(?:what|how) about|cheap|delivered|delivery|ships?|shipped|shipping(?! \\w)"
)

CHEAPER_ZH = "[再更]?便宜[一]?[点些]儿?|更便宜|太贵了?|价格再?低一?[点些]"
CHEAPER_EN = "(?:a bit |a little |even )?(?:cheaper|less expensive)|too expensive|(?:a )?lower price"
