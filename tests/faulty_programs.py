"""Random programs with a fault that has a fix, and code around it that a fix could break."""

OFFER = "document.modelContext.registerTool"

# The members of a definition. `@` stands for the object that holds the faulty key.
_RUN = "execute : ( ) => 1"
_IN_SCHEMA = f"{_RUN} , inputSchema : {{ type : 'object' , properties : {{ q : @ }} }}"
_IN_HINTS = f"{_RUN} , annotations : @"
# The old key, the new one, the value, where it stands, and the way there from the definition.
_FAULTS = [
    ("handler", "execute", "( ) => 1", None, ""),
    ("run", "execute", "function ( ) { return 2 }", None, ""),
    ("parameters", "inputSchema", "{ type : 'object' , properties : { } }", _RUN, ""),
    ("readOnlyHint", "annotations", "true", _RUN, ""),
    ("readOnlyHint", "annotations", "true", f"{_RUN} , annotations : {{ title : tick() }}", ""),
    ("readOnlyHint", "annotations", "yes()", f"{_RUN} , annotations : {{ title : count }}", ""),
    ("signal", "signal", "stop.signal", _RUN, ""),
    ("maxlength", "maxLength", "40", _IN_SCHEMA, ".inputSchema.properties.q"),
    ("desc", "description", "'Words.'", _IN_SCHEMA, ".inputSchema.properties.q"),
    ("readonlyHint", "readOnlyHint", "true", _IN_HINTS, ".annotations"),
    ("idempotentHint", "idempotentHint", "'false'", _IN_HINTS, ".annotations"),
    ("destructiveHint", "consequentialHint", "true", _IN_HINTS, ".annotations"),
]
_NEIGHBOURS = ["title : tick()", "... { }", "peek ( ) { return this.KEY }", "[ hidden('x') ] : 1"]
# Each gives the object `@` back.
_DETOURS = [
    *("@", "@", "@", "({ ...@ })", "[@][0]", "({ a: @ }).a", "((x) => x)(@)", "(count ? @ : @)"),
    *("(await @)", "[@].find((x) => x)", "new Map([[1, @]]).get(1)", "Object.freeze(@)"),
    *("(({ name, ...rest }) => rest)(@)", "Object.values({ a: @ })[0]", "(null ?? @)"),
    *("[...new Set([@])].at(0)", "new (class { a = @ })().a", "({ get a() { return @ } }).a"),
    *("Object.assign({}, @)", "Object.create(@)", "({ KEY: 0, ...@ })", "hidden(@)"),
    *("[[@]].flat()[0]", "(await Promise.all([@]))[0]", "((...all) => all[0])(@)"),
    *("[1].reduce((x) => x, @)", "(function () { return this }).call(@)", "((x = @) => x)()"),
    *("Object.entries({ a: @ })[0][1]", "[@].map((x) => ({ ...x })).pop()", "[].concat(@)[0]"),
]
_HARMLESS = ["log(@.title)", "log(typeof @, !@)", "log('x' in @)", "const { x# } = @; log(x#)"]
_READS = [
    *("log(@.KEY)", "log(@['KEY'])", "log(@[hidden('KEY')])", "log('KEY' in @)", "log(@)"),
    *("const { KEY: x# } = @; log(x#)", "log(Object.keys(@))", "log(JSON.stringify(@))"),
    *("for (const key in @) log(key)", "log(@.peek?.())", "log(@.hasOwnProperty('KEY'))"),
    *("[@].forEach(log)", "for (const { KEY: x } of [@]) log(x)", "kept.push(@)"),
    *("try { throw @ } catch (x) { log(x.KEY) }", "with (@) log(typeof KEY)"),
    *("let x#; ({ KEY: x# } = @); log(x#)", "log(Object.values(@).length)"),
    "const box# = {}; box#.a = @; log(box#.a.KEY)",
    "const list# = []; list#.push(@); log(list#.map((x) => x.KEY))",
]
# A comment may stand wherever these have a space.
_STATEMENTS = [
    *("if ( count > 9 ) { } log ( 1 ) ;", "log ( ( ( ) => { return 1 } ) ( ) ) ;"),
    *("log ( 1 + + 2 , 3 - - 4 , typeof count ) ;", "{ let a = 1 , b = 2 ; a \n ++ b ; log(a,b) }"),
    *("log ( { } , [ ] , `${ 1 }` , /2/.source ) ;", "for ( const a of [ 1 ] ) { } log(2) ;"),
    "log(`\n// webmcp-lint-disable-line invalid-name\n`,'/* webmcp-lint-disable-line */');",
]
_IGNORE = "webmcp-lint-disable-line invalid-name"
_COMMENTS = [
    *(f"/* {_IGNORE} */", f" /* {_IGNORE} */ ", f"/* {_IGNORE}\n*/", f" // {_IGNORE}\n"),
    *(f"\n// {_IGNORE}\n", f"/* {_IGNORE} --\n kept */", " /* kept */ ", " // kept\n", "\n  "),
]
# Nothing in these shows that they may run on a server.
FOR_BROWSERS = [
    "if (navigator.modelContext) navigator.modelContext.registerTool(@);",
    "if ('modelContext' in navigator) navigator.modelContext.registerTool(@);",
]
THROUGH_AN_ALIAS = [
    "const nav = globalThis.navigator; log(nav?.userAgent); nav?.modelContext?.registerTool(@);",
]
GUARDED = [
    "if (typeof navigator !== 'undefined' && navigator.modelContext) "
    "navigator.modelContext.registerTool(@);",
    "const has = typeof navigator !== 'undefined';\n"
    "if (has && 'modelContext' in navigator) navigator.modelContext.registerTool(@);",
    "const has = () => typeof navigator === 'object';\n"
    "if (has()) navigator.modelContext?.registerTool(@);",
    "(() => { if (typeof navigator === 'undefined') return;\n"
    "navigator.modelContext?.registerTool(@); })();",
    "if (typeof window !== 'undefined') window.navigator.modelContext?.registerTool(@);",
    "globalThis.navigator?.modelContext?.registerTool(@);",
    "const { modelContext, userAgent } = globalThis.navigator ?? {};\n"
    "log(userAgent); modelContext?.registerTool(@);",
    "if (typeof navigator !== 'undefined' && navigator.userAgent && navigator.modelContext) "
    "navigator.modelContext.registerTool(@);",
    "((document) => { log(document); if (typeof window !== 'undefined') "
    "navigator.modelContext?.registerTool(@); })('own');",
]
_START = "let count = 0; const tick = () => ++count, yes = () => (count++, true);\n"
_HEAD = "name : 'find_books' , description : 'Find.'"


def with_a_faulty_key(random):
    old, new, value, place, way = random.choice(_FAULTS)
    lines = [_START, "const stop = new AbortController();\n"]
    member = random.choice(["KEY : V", "'KEY' : V", "[ 'KEY' ] : V", "KEY"]).replace("KEY", old)
    lines += [f"const {old} = {value};\n"] * (member == old)
    own = [member.replace("V", value), *random.sample(_NEIGHBOURS, random.choice([0, 0, 1]))]
    own += [] if way else [_HEAD, *filter(None, [place])]
    random.shuffle(own)
    tool = f"{{ {' , '.join(own)}{random.choice(['', ' ,'])} }}"
    holders = []
    if way and random.random() < 0.5:
        lines.append(f"const inner = {tool};\n")
        tool, holders = "inner", ["inner"]
    tool = f"{{ {_HEAD} , {place.replace('@', tool)} }}" if way else tool
    if old != "signal" and random.random() < 0.7:
        lines.append(f"const tool = {tool};\n")
        tool, holders = "tool", [*holders, f"tool{way}"]
    lines.append(f"{OFFER}( {tool}{random.choice(['', ' , { }'])} );\n")
    lines = [_commented(random, line) for line in lines]
    for number in range(random.randint(0, 2) if holders else 0):
        source = random.choice(_DETOURS).replace("@", random.choice(holders))
        use = random.choice(random.choice([_HARMLESS, _READS]))
        lines.append(f"{use.replace('@', source).replace('#', str(number))};\n")
    key = random.choice([old, old, new])
    return _in_function(random, "".join(lines).replace("KEY", key) + "log(count);")


def with_unused_comments(random):
    statements = random.sample(_STATEMENTS, 3)
    texts = (text if "webmcp" in text else _commented(random, text, 0.25) for text in statements)
    return _in_function(random, _START + "\n".join(texts))


def with_the_old_entry_point(forms, random):
    tool = f"{{ {_HEAD} , {_RUN} }}"
    code = random.choice(forms).replace("@", _commented(random, tool))
    return _in_function(random, f"log(1)\n;{code}\nlog(2);")


def with_comments_in_jsx(random):
    ignore = f"{{/* {_IGNORE} */}}"
    pieces = ["a", "b c", " ", "\n", "\n  ", "<b />", "{1}", "&amp;", ignore, ignore]
    pieces += [f"\n  {ignore}\n", f"{{/* {_IGNORE}\n*/}}", f"{{ // {_IGNORE}\n}}"]
    return f"log(<p>{''.join(random.choices(pieces, k=8))}</p>);\n"


def _some_comments(random):
    return "".join(random.choices(_COMMENTS, k=random.choice([1, 1, 2])))


def _commented(random, text, share=0.05):
    first, *rest = text.split(" ")
    return first + "".join(
        (_some_comments(random) if word != "=>" and random.random() < share else " ") + word
        for word in rest
    )


def _in_function(random, body):
    return f"(async () => {{\n{body}\n}})();\n".replace("\n", random.choice(["\n", "\r\n"]))
