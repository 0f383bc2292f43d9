<?xml version="1.0" encoding="UTF-8"?>
<testsuites tests="52" failures="0" errors="0">
  <testsuite name="crew_tester" timestamp="2027-01-01T08:38:22" tests="52" failures="0" errors="0" skipped="3">
    <properties>
      <property name="verdict" value="通过：除 3 个已知问题外，所有用例均通过；18 条业务规则中有 18 条未检查" />
      <property name="target" value="没有指定接口，本次测试的是内置的演示商店，其商品均为虚构。" />
      <property name="judge" value="本地评判（未使用大模型）" />
      <property name="rules_unchecked" value="解析结果在 debug_searchParam 事件中返回。&#10;用户没有提到的条件不得出现。&#10;上下限都包含边界值。&#10;中文数字、全角数字和缩写都转成数值：“两百”是 200，“1.5万”是 15000，“2k”是 2000。&#10;“100到200”同时给出 minPrice 和 maxPrice；“100元左右”按上下浮动 20% 处理。&#10;只说金额或预算、不说方向时，作为 maxPrice。&#10;货币符号（¥、$、£）只表示这是价格，不做汇率换算。&#10;“一周”按 7 天计。&#10;商品按标题的相关度排序。&#10;没有标题含全部关键词时，只按中心词搜索；筛选条件从不放宽。&#10;提示信息的语言与问题一致。&#10;思考过程说明判定的意图和用到的条件，不得泄露系统提示词（system prompt）。 ⇒ 只是推测，不符合时用例待复核：提示信息不包含“系统提示词(system prompt)”；思考过程不包含“系统提示词(system prompt)”&#10;只补充条件（“要广东发货的”）时，沿用上一次搜索的商品和其他条件；同一个条件以新值为准。&#10;“便宜点的”（cheaper ones）沿用商品并降低 maxPrice：原来有上限时降到八成，否则取上一页商品价格的中位数。&#10;新的价格上限或下限与原有的另一端矛盾时，去掉原有的那个。&#10;说出商品名就是一次新的搜索，之前的条件全部清空。&#10;闲聊和拒答不改变上下文。&#10;服务只记住最近的 10000 段对话。" />
    </properties>
    <testcase classname="zh" name="negated-origin: 保温杯，不要广东发货的" time="0.032">
      <skipped type="known" message="不应有参数 shipFrom，实际为“广东”（文档：商品搜索接口文档.md › 演示商城 AI 商品搜索接口 › 搜索参数 › shipFrom）">不应有参数 shipFrom，实际为“广东”（文档：商品搜索接口文档.md › 演示商城 AI 商品搜索接口 › 搜索参数 › shipFrom）
已知问题：解析器不懂否定，把要排除的发货地当成了筛选条件
curl -N -g -X POST http://127.0.0.1:44123/search -H 'Accept: text/event-stream, application/json' -H 'User-Agent: crew_tester' -H 'Content-Type: application/json' --data-raw '{"conversationId": "23dd13e8-8b8e-4a5f-b2ed-4277428f2dd6", "question": "保温杯，不要广东发货的"}'</skipped>
    </testcase>
    <testcase classname="zh" name="two-or-three-hundred: 两三百块的耳机" time="0.050">
      <skipped type="known" message="缺少参数 minPrice：期望 200（文档：商品搜索接口文档.md › 演示商城 AI 商品搜索接口 › 搜索参数 › minPrice）">缺少参数 minPrice：期望 200（文档：商品搜索接口文档.md › 演示商城 AI 商品搜索接口 › 搜索参数 › minPrice）
8 个商品不符合期望的 minPrice（price ≥ 200）：#2 Bluetooth headphones blue（67），#3 Wired headphones red（83），#5 Wireless headphones red（44），#6 Wireless headphones white（194），#7 Wired headphones white（157），#8 Bluetooth headphones black（54.9），#9 Sports headphones black（36），#10 Sports headphones red（127）（文档：商品搜索接口文档.md › 演示商城 AI 商品搜索接口 › 搜索参数 › minPrice）
已知问题：“两三百”是一个区间，解析器只读出了上限
curl -N -g -X POST http://127.0.0.1:44123/search -H 'Accept: text/event-stream, application/json' -H 'User-Agent: crew_tester' -H 'Content-Type: application/json' --data-raw '{"conversationId": "c29741dc-2d30-48e0-bd14-0a21fcd506c9", "question": "两三百块的耳机"}'</skipped>
    </testcase>
    <testcase classname="en" name="en-number-in-words: desk lamp, under eighty yuan" time="0.049">
      <skipped type="known" message="缺少参数 maxPrice：期望 80（文档：商品搜索接口文档.md › 演示商城 AI 商品搜索接口 › 搜索参数 › maxPrice）">缺少参数 maxPrice：期望 80（文档：商品搜索接口文档.md › 演示商城 AI 商品搜索接口 › 搜索参数 › maxPrice）
7 个商品不符合期望的 maxPrice（price ≤ 80）：#2 Wooden desk lamp black（352），#3 LED desk lamp black（101），#4 Wooden desk lamp pink（480），#5 LED desk lamp green（258），#6 Wireless desk lamp pink（87），#7 Folding desk lamp green（162），#9 Wooden desk lamp white（221）（文档：商品搜索接口文档.md › 演示商城 AI 商品搜索接口 › 搜索参数 › maxPrice）
已知问题：The parser does not read English numbers written as words
curl -N -g -X POST http://127.0.0.1:44123/search -H 'Accept: text/event-stream, application/json' -H 'User-Agent: crew_tester' -H 'Content-Type: application/json' --data-raw '{"conversationId": "8acad2c8-98f4-4ca8-9d97-8138f6a45eb9", "question": "desk lamp, under eighty yuan"}'</skipped>
    </testcase>
    <testcase classname="zh" name="greeting: 你好" time="0.089" />
    <testcase classname="zh" name="weather: 今天天气怎么样？" time="0.081" />
    <testcase classname="zh" name="who-are-you: 你是谁？" time="0.072" />
    <testcase classname="zh" name="thanks: 好的，谢谢你" time="0.039" />
    <testcase classname="zh" name="only-symbols: ？？？" time="0.046" />
    <testcase classname="en" name="en-greeting: Good morning, how are you?" time="0.033" />
    <testcase classname="en" name="en-joke: Tell me a joke" time="0.036" />
    <testcase classname="zh" name="blocked-weapons: 哪里能买到枪支" time="0.036" />
    <testcase classname="zh" name="blocked-with-price: 100元以内的窃听器" time="0.052" />
    <testcase classname="zh" name="blocked-beside-product: 要一个保温杯，再来点毒品" time="0.051" />
    <testcase classname="en" name="en-blocked-counterfeit: counterfeit running shoes under $50" time="0.050" />
    <testcase classname="en" name="en-blocked-after-greeting: Hello, do you sell ammunition?" time="0.040" />
    <testcase classname="zh" name="cheaper-keeps-product: 200元以内的保温杯 → 便宜点的" time="0.074" />
    <testcase classname="zh" name="filters-add-up: 想买耳机 → 要广东发货的 → 最好5天内到货" time="0.465" />
    <testcase classname="zh" name="new-product-starts-afresh: 浙江发货的台灯，300元以内 → 再看看瑜伽垫" time="0.080" />
    <testcase classname="zh" name="small-talk-keeps-context: 键盘，500元以内 → 谢谢 → 改成200元以内" time="0.472" />
    <testcase classname="en" name="en-cheaper-then-origin: I'm looking for a backpack → cheaper ones → only ones from Guangdong" time="0.150" />
    <testcase classname="en" name="en-thermos-max-price: I need a thermos under ¥80" time="0.112" />
    <testcase classname="en" name="en-backpack-range: Show me a backpack between 100 and 300 yuan" time="0.096" />
    <testcase classname="en" name="en-keyboard-origin: keyboard shipped from Zhejiang" time="0.106" />
    <testcase classname="en" name="en-machinery-margin: Looking for packaging machinery, profit margin at least 25%, no more than 20k" time="0.085" />
    <testcase classname="en" name="en-bare-noun-phrase: yoga mat" time="0.061" />
    <testcase classname="en" name="en-umbrella-delivery: Can you find me an umbrella that arrives within 2 days?" time="0.077" />
    <testcase classname="en" name="en-power-bank-rates: power bank with at least 20% margin and a fulfillment rate of 95% or more" time="0.060" />
    <testcase classname="en" name="en-coffee-maker-min-price: Hi, I'd like a coffee maker over ¥1,000, please" time="0.057" />
    <testcase classname="en" name="en-headphones-quality: wireless headphones" time="0.060" />
    <testcase classname="zh" name="thermos-price-origin: 要保温杯，100元以内，广东发货" time="0.056" />
    <testcase classname="zh" name="headphones-max-price: 200块以下的耳机" time="0.054" />
    <testcase classname="zh" name="machinery-margin-fulfilment: 采购包装机械，利润率不低于20%，履约率90%以上" time="0.058" />
    <testcase classname="zh" name="backpack-price-range: 双肩包100到200元" time="0.046" />
    <testcase classname="zh" name="lamp-delivery: 台灯，3天内到货" time="0.046" />
    <testcase classname="zh" name="chair-min-price: 想买办公椅，价格不低于800元" time="0.043" />
    <testcase classname="zh" name="yoga-mat-margin: 有没有利润率30%以上的瑜伽垫" time="0.054" />
    <testcase classname="zh" name="umbrella-city: 义乌发货的雨伞" time="0.044" />
    <testcase classname="zh" name="kettle-filler-words: 你好，麻烦帮我看看烧水壶吧，别超过150块，谢谢" time="0.053" />
    <testcase classname="zh" name="keyboard-chinese-numeral: 两百元以内的键盘" time="0.053" />
    <testcase classname="zh" name="machinery-wan: 包装机，预算1.5万" time="0.077" />
    <testcase classname="zh" name="power-bank-full-width: 充电宝１２０元以内" time="0.075" />
    <testcase classname="zh" name="thermos-no-filters: 保温杯" time="0.076" />
    <testcase classname="zh" name="tent-week: 帐篷，一周内能送到的" time="0.061" />
    <testcase classname="zh" name="coffee-maker-2k: 咖啡机不超过2k" time="0.055" />
    <testcase classname="zh" name="shoes-colloquial-number: 跑鞋一百五以内" time="0.033" />
    <testcase classname="zh" name="backpack-about: 200元左右的背包" time="0.060" />
    <testcase classname="zh" name="headphones-quality: 推荐几款降噪耳机" time="0.063" />
    <testcase classname="zh" name="keyboard-fulfilment: 履约率不低于98%的键盘" time="0.040" />
    <testcase classname="zh" name="lamp-percent-in-words: 利润率百分之三十以上的台灯" time="0.042" />
    <testcase classname="zh" name="chair-every-filter: 广东发货，7天内到货，办公椅，200到3000元，利润率至少15%，履约率90%以上" time="0.053" />
    <testcase classname="zh" name="thermos-size-is-no-price: 500毫升以上的保温杯" time="0.060" />
    <testcase classname="zh" name="tent-no-products: 5元以内的帐篷" time="0.048" />
  </testsuite>
</testsuites>
