"""Common kinds of product, in families. Names of one family may be the same thing; those of two are not."""

from crew_tester.judge.local.synonyms import Synonyms
from crew_tester.judge.local.words import Phrases, Words, keys, split

_FAMILIES = {
    "drinkware": "thermos flask bottle mug cup tumbler teacup beaker jug pitcher teapot kettle drinkware 杯 壶 瓶",
    "tableware": "plate bowl dish tray fork spoon cutlery knife coaster napkin tableware 碗 盘子 餐盘 筷 勺 刀 餐具",
    "cookware": "pan pot wok skillet cooker mould mold cookware 锅 煲 模具 厨具",
    "containers": "box tin jar bin basket container crate bucket organizer can tub 盒 罐 桶 篮 盆 箱",
    "bags": "bag backpack tote handbag purse wallet suitcase luggage duffel rucksack shopper 包 袋 行李箱 拉杆箱",
    "clothes": """shirt tee blouse sweater hoodie jacket coat dress skirt pant trouser jean shorts legging sock suit
        costume apron vest underwear clothes clothing 衫 恤 衣 裤 裙 袜 服 外套 夹克""",
    "headwear": "hat cap helmet scarf glove mask glasses sunglasses 帽 头盔 围巾 手套 口罩 眼镜 墨镜",
    "shoes": "shoe sneaker boot sandal slipper trainer cleat loafer footwear 鞋 靴",
    "jewellery": "necklace bracelet earring ring brooch pendant jewelry jewellery 项链 手链 耳环 戒指 首饰",
    "timepieces": "watch smartwatch clock timer 手表 钟",
    "furniture": """chair stool bench sofa couch table desk cabinet shelf bookcase drawer wardrobe bed nightstand
        furniture 椅 凳 沙发 桌 柜 床 茶几 家具""",
    "textiles": """mat rug carpet doormat pad cushion pillow blanket quilt duvet sheet mattress towel curtain bedding
        垫 毯 枕 被子 床单 四件套 毛巾 浴巾 窗帘""",
    "lights": "lamp light lantern torch flashlight chandelier bulb candle lighting 灯 手电筒 蜡烛",
    "decor": """ornament decoration garland bunting wreath vase frame mirror poster sign plaque figurine balloon decor
        摆件 花瓶 相框 镜子 气球 装饰品""",
    "stationery": """pen pencil marker crayon notebook journal book card envelope label tape eraser ruler calendar wrap
        ribbon stationery 笔 笔记本 本子 图书 贺卡 信封 胶带 文具""",
    "computers": "laptop computer pc notebook chromebook macbook tablet ipad 电脑 笔记本 平板",
    "phones": "phone smartphone iphone 手机",
    "peripherals": "keyboard mouse printer router scanner webcam 键盘 鼠标 打印机 路由器",
    "screens": "monitor tv television projector screen display camera 显示器 电视 投影仪 相机 摄像头",
    "audio": "headphone earphone earbud headset speaker microphone radio 耳机 耳麦 音箱 音响 麦克风",
    "power": "charger cable cord battery adapter power_bank 充电器 充电宝 移动电源 数据线 电池 插座",
    "machines": """machine machinery equipment appliance fan heater fridge refrigerator oven microwave toaster blender
        dryer washer purifier humidifier pump motor mower sealer 机 器 设备 风扇 空调 冰箱 烤箱 炉 家电""",
    "tools": "tool drill hammer wrench screwdriver saw scissors plier ladder 工具 电钻 锤 扳手 螺丝刀 剪刀",
    "toys": "toy doll puzzle jigsaw game plush 玩具 娃娃 积木 拼图 玩偶",
    "sport": "ball racket dumbbell barbell treadmill tent 篮球 足球 球拍 哑铃 跳绳 帐篷 器材",
    "vehicles": "bike bicycle scooter car truck stroller 自行车 单车 汽车 电动车 推车",
    "umbrellas": "umbrella parasol 伞",
    "warmers": "hot_water_bottle hand_warmer 热水袋 暖手宝",
    "care": """shampoo soap lotion cream serum lipstick mascara perfume toothbrush toothpaste razor detergent makeup
        洗发水 沐浴露 香皂 面霜 面膜 口红 香水 牙刷 牙膏 洗衣液 纸巾 化妆品""",
    "food": """coffee tea juice milk chocolate candy cake cookie sauce snack food wine
        咖啡 茶叶 绿茶 红茶 果汁 牛奶 巧克力 饼干 零食 大米 水果 粮 酒""",
}
_FAMILIES_OF: dict[tuple[str, ...], set[str]] = {}
for _family, _names in _FAMILIES.items():
    for _name in _names.split():
        _FAMILIES_OF.setdefault(keys(split(_name)), set()).add(_family)

KINDS = Phrases(
    " ".join(_FAMILIES.values())
)  # These name a whole family, whose members need not share a character with them.
CATEGORIES = Phrases("文具 家具 玩具 餐具 厨具 工具 首饰 家电 设备 器材 零食 水果 化妆品 装饰品")

# Titles pile up names of these families for one thing, as in "thermos flask bottle".
LOOSE_FAMILIES = {"drinkware", "shoes", "bags", "clothes", "computers", "phones", "audio", "machines", "screens"}

# Never across languages: which Chinese name an English one stands for is the user's to say.
USUAL_SYNONYMS = Synonyms(
    group.split("=")
    for group in """
        thermos=vacuum_flask=insulated_flask=vacuum_bottle sofa=couch fridge=refrigerator tv=television bike=bicycle
        torch=flashlight backpack=rucksack sneaker=athletic_shoe t_shirt=tee_shirt=tee trouser=pant sweater=pullover
        cell_phone=mobile_phone=smartphone laptop=notebook_computer earbud=earphone jewelry=jewellery kid=child
        organizer=organiser mold=mould duffel=duffle suitcase=luggage machine=machinery keychain=keyring wood=wooden
        power_bank=portable_charger trash_can=garbage_can=rubbish_bin nightstand=bedside_table diaper=nappy
        microphone=mic
        充电宝=移动电源 自行车=单车 行李箱=拉杆箱=旅行箱 音箱=音响 墨镜=太阳镜 双肩包=双肩背包 吹风机=电吹风
        电饭煲=电饭锅 男士=男款=男式 女士=女款=女式 土豆=马铃薯 番茄=西红柿
    """.split()  # noqa: SIM905
)


def families(name: Words) -> set[str]:
    return _FAMILIES_OF.get(keys(name), set())


def families_in(words: Words) -> set[str]:
    return {family for _, name in KINDS.scan(words) for family in families(name)}
