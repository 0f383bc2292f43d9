"""What the LLM is told of each kind of question. A prompt holds only the kinds that it asks."""

ASKS = {
    "product": (
        'Is it what the shopper wants, and any "expected"? Yes unless something shown or well known says not, or it '
        "lacks an essential that sellers would list, or the docs bar it (unsure if that turns on a fact not shown). "
        'Ignore price, stock, sales, ratings, delivery. With no, add "grade": 0 unrelated, 1 an accessory or breaks a '
        "demand, 2 a close substitute that breaks none."
    ),
    "quality": (
        'Is "expected" true of the product, by its fields and common knowledge? What a seller would surely list, and '
        'has not, is absent. With any verdict, add "fields": every column that bears on it.'
    ),
    "all_of": (
        'One verdict: yes if every part is a yes. Otherwise add "parts": the numbers, from 1, of all that are not. '
        "Add what each part asks for."
    ),
    "meaning": 'Does "actual" mean the same as "expected", in any language? A broader or narrower thing does not.',
    "says": 'Does the text named by "field" do what "expected" describes, in any words?',
    "message": 'Does the hint tell the shopper the same as "expected"? Wording and the count of results may differ.',
    "refusal": 'Does the hint refuse the request? An apology, an outage or "nothing found" is no refusal.',
    "criterion": (
        'Does the reply meet "expected"? Read it as part of any "tester_wrote", about the turn that it speaks of. '
        "Mere background is a yes."
    ),
    "goal": 'Does the dialogue show that the shopper\'s goal in "expected" was met by what the API returned?',
    "stage": (
        'With no to a criterion or goal, add "stage", the first at fault: intent (searched, refused or asked back '
        "when it should not, or the reverse), params (miss, add to or misread the request), products (wrong despite "
        "right params), hint, thinking."
    ),
    "thinking_fits": "Yes unless the thinking misreads the question, or contradicts the params or docs.",
    "hint_fits": "Yes unless the hint contradicts the question, params, products or docs, or omits what docs require.",
    "score": 'How well does the reply do on "expected"? Give "reason", and "score", 0 to 10, in place of "verdict".',
}
PARTIAL = "You see only a part of a long reply. Answer unsure if the rest could change your verdict."
AGAIN = "Your last answer could not be used. Answer exactly these ids, in the stated format."
