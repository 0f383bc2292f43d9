"""General shopping vocabulary, in English and Chinese."""

from crew_tester.judge.local.words import Phrases

FILLER = Phrases("""
    a an the some any and or of to in on at by for with from that which who is are be it its this these those i me my
    we our you your has have having do does can could would will should must also very really just please but so as
    one thing stuff item product something anything good nice best great new quality cheap cheapest affordable like
    want need maybe perhaps preferably ideally colour color coloured colored size sized made brand type kind
""")
LINKS = Phrases("for with without that which who to in on from by including include plus featuring 带 含 配 送 赠 附")
MEANT_FOR = Phrases("for fit compatible_with compatible work_with replace 适用于 适用 适配 用于 兼容")
COMES_WITH = Phrases("with including include bonus 带 含 配 送 赠 附")
NOT_BEFORE = Phrases("""
    without no not non except excluding never dont doesnt isnt hasnt free_of
    不要 不带 不含 不是 不需要 不想要 没有 除了 不包括
""")
TITLE_NOT_BEFORE = Phrases("without no not non zero anti free_of 不带 不含 不是 没有 不送 无 非 免")
NOT_AFTER = Phrases("free not_included sold_separately")
# After one of these, a name describes the product and is not the product.
MENTIONED = Phrases("""
    design print pattern shape shaped motif themed scented flavored flavoured safe friendly compatible compartment
    图案 造型 形状 印花 味 通用 专用 适用 可用
""")
IMITATIONS = Phrases("toy miniature dollhouse fake dummy 玩具 模型 仿真")
# Small words of other languages that use the Latin alphabet.
FOREIGN = Phrases("de del para con una las los pour avec et les und fur mit der della")
# Anything can be one of these.
GIFTS = Phrases("gift present souvenir 礼物 礼品")

ACCESSORIES = Phrases("""
    accessory adapter attachment battery blade bracket brush bulb cable cap cartridge case charger charm cleaner clip
    cord cosy cover cozy decal dock filter gasket handle hanger holder hook insert key_chain keychain keyring key_ring
    lace lid liner magnet mount part pouch protector rack refill replacement skin sleeve spare stand sticker stopper
    strap straw topper
    套 壳 盖 膜 架 刷 垫 绳 罩 芯 塞 贴 扣 配件 零件 支架 底座 贴纸 挂件 吸管 密封圈 充电器 数据线 充电线 电源线
    电池 遥控器 收纳袋 收纳包 收纳盒 清洁剂 清洗剂 背带 表带 鞋带 肩带 替换装 替换头 内胆 刷头 模型
""")
NOT_ACCESSORIES = Phrases("""
    battery_powered battery_operated stand_up clip_on wall_mount ceiling_mount flush_mount long_sleeve short_sleeve
    lace_up 套装 套餐 套头 套件 包邮 包装 贴身 机械 机洗
""")

_COLOURS = """
    red blue green yellow black white pink purple orange brown grey silver gold beige navy ivory teal turquoise maroon
    tan cream chocolate 红色 蓝色 绿色 黄色 黑色 白色 粉色 粉红色 紫色 橙色 棕色 灰色 银色 金色
"""
_MATERIALS = """
    steel plastic glass wood wooden ceramic metal cotton leather silk wool paper bamboo silicone rubber copper canvas
    不锈钢 塑料 玻璃 实木 木质 陶瓷 金属 纯棉 真皮 真丝 羊毛 硅胶
"""
COLOURS = Phrases(_COLOURS)
LOOKS = Phrases(_COLOURS + _MATERIALS)
ATTRIBUTES = Phrases(f"""
    {_COLOURS} {_MATERIALS} stainless small medium large big mini xl tall portable insulated waterproof vintage set pair
    bulk multipack man woman kid child boy girl adult baby lady unisex indoor outdoor summer winter super premium
    男 女 男士 女士 男款 女款 儿童 大号 小号 大容量 便携 家用 户外 新款 商用 学生 宝宝 成人 情侣 办公 车载 旅行 运动
    加厚 折叠 迷你 智能 自动 全自动 电动 无线 充电 静音 防水 防滑 防摔 透气 轻便 真空 双层 多功能 简约 创意 可爱 高颜值
    商务 休闲 宽松 正品 批发 定制
""")
# A title that has another member of a group in place of the one asked for is never a match.
CONTRASTS = tuple(
    Phrases(group)
    for group in (
        _COLOURS,
        _MATERIALS,
        "man woman boy girl male female",
        "kid adult baby",
        "dog cat",
        "wired wireless corded cordless",
        "indoor outdoor",
        "manual electric automatic",
        "left right",
        "front rear",
        "small large mini",
        "long short",
        "hot cold",
        "summer winter",
        "round square",
        "twin full queen king",
    )
)
BRANDS = Phrases("""
    acer adidas anker apple asics asus bosch bose canon casio converse crocs dell dewalt dyson epson fitbit garmin
    gillette gucci haier hp huawei ikea jbl kitchenaid lego lenovo levi lg logitech makita microsoft midea motorola
    new_balance nike nikon nintendo nokia oneplus oppo oral_b panasonic philips puma razer reebok rolex samsonite
    samsung sandisk seiko sennheiser siemens skechers sony timex toshiba under_armour ugg vivo
    whirlpool xiaomi yeti zojirushi
    华为 小米 苹果 三星 荣耀 联想 戴尔 惠普 华硕 索尼 松下 飞利浦 美的 格力 海尔 九阳 苏泊尔 耐克 阿迪达斯 李宁 安踏
    特步 膳魔师 象印 虎牌 戴森 罗技 佳能 尼康 乐高
""")
