"""Random programs that build and change values, for comparison with Node."""

_KEYS = ("a", "b", "c")


class Program:
    """Its variables are text (`s`), numbers (`n`), objects (`o`) and lists (`l`)."""

    def __init__(self, random):
        self._random = random
        self._count = 0

    def text(self):
        start = (
            "let s0 = 'p', s1 = 'q', n0 = 1, n1 = 2; "
            "let o0 = { a: 'x' }, o1 = { a: 'y', b: 'z' }, l0 = ['u', 'v'], l1 = []; "
            "const box = { o: { c: 'w' }, l: ['t'] };"
        )
        body = [self._statement(2) for _ in range(self._random.randint(1, 6))]
        return "\n".join([start, *body, "({ s0, s1, n0, n1, o0, o1, l0, l1, box });"])

    def _pick(self, depth, *forms):
        """Fill a form: S, N, O, L and T (a test) are expressions, K a key, B a statement."""
        form = self._random.choice(forms)
        self._count += 1
        form = form.replace("#", str(self._count))
        makers = {"S": self._string, "N": self._number, "O": self._object, "L": self._list}
        makers |= {"T": self._test, "B": self._statement}
        first, *pieces = form.split("@")
        for piece in pieces:
            if piece[0] in makers:
                first += makers[piece[0]](depth - 1)
            elif piece[0] == "K":
                first += self._random.choice(_KEYS)
            else:
                first += piece[0] + self._random.choice("01")
            first += piece[1:]
        return first

    def _either(self, depth, plain, nested):
        is_plain = depth <= 0 or self._random.random() < 0.55
        return self._pick(depth, *(plain if is_plain else nested))

    def _string(self, depth):
        nested = (
            *("(@S + @S)", "`${@S}-${@N}`", "(@T ? @S : @S)", "rt(@S)", "(@O.@K ?? 'none')"),
            *("(@L[0] || 'none')", "@L.join('')", "@S.toUpperCase()", "@S.slice(@N)"),
            *("Object.keys(@O).join()", "((x = @S) => x)()", "(@L.at(-1) ?? 'none')"),
        )
        return self._either(depth, ("@s", "'@K'", "''"), nested)

    def _number(self, depth):
        nested = ("(@N + @N)", "(@N - @N)", "(@N * @N)", "@L.length", "@S.length", "rt(@N)")
        return self._either(depth, ("@n", "0", "1", "2"), (*nested, "@L.indexOf(@S)"))

    def _test(self, depth):
        nested = ("@N < @N", "@S === @S", "!(@T)", "(@T) && (@T)", "(@T) || (@T)", "'@K' in @O")
        more = ("@L.includes(@S)", "@O === @O", "@O.@K", "@L.length")
        return self._either(depth, ("rt(true)", "rt(false)", "@s", "@n"), (*nested, *more))

    def _object(self, depth):
        nested = (
            *("({ @K: @S })", "({ ...@O, @K: @S })", "({ @K: @S, ...@O })", "(@T ? @O : @O)"),
            *("Object.assign(@O, @O)", "structuredClone(@O)", "rt(@O)", "[@O, @O][1]"),
            *("(({ @K: _, ...rest }) => rest)(@O)", "((x) => x)(@O)", "({ o: @O }).o"),
            *("({ ...(@T ? @O : {}) })", "Object.fromEntries(@L.map((k) => ['k' + k, @S]))"),
        )
        return self._either(depth, ("@o", "@o", "box.o"), nested)

    def _list(self, depth):
        nested = (
            *("[@S, @S]", "[...@L, @S]", "@L.slice(@N)", "@L.concat(@L)", "@L.map((x) => x + @S)"),
            *("@L.filter((x) => x !== @S)", "@L.filter(() => @T)", "Object.keys(@O)", "rt(@L)"),
            *("[...new Set(@L)]", "(@T ? @L : @L)", "Object.values(@O)", "@L.reverse()"),
        )
        return self._either(depth, ("@l", "@l", "box.l"), nested)

    def _statement(self, depth):
        plain = (
            *("@s = @S;", "@s += @S;", "@s ||= @S;", "@n = @N;", "@n++;", "@o = @O;", "@l = @L;"),
            *("@O.@K = @S;", "@O['k' + @S] = @S;", "delete @O.@K;", "@O.@K ??= @S;", "box.o = @O;"),
            *("box.l = @L;", "@L.push(@S);", "@L.pop();", "@L.shift();", "@L.unshift(@S);"),
            *("@L.splice(@N, 1);", "@L.sort();", "@L[0] = @S;", "Object.assign(@O, { @K: @S });"),
            *("[s0, s1] = [s1, s0];", "({ @K: @s = 'none' } = @O);", "@L.length = 0;"),
        )
        nested = (
            *("if (@T) { @B }", "if (@T) { @B } else { @B }", "try { @B } finally { @B }"),
            "try { if (@T) throw 1; @B } catch { @B }",
            "for (const x of [...@L]) { @B @s += x; }",
            "for (const x of ['a', 'b']) { if (@T) continue; @O[x] = x; @B }",
            "for (let i = 0; i < 2; i++) { @B if (@T) break; }",
            "for (const k in { ...@O }) { @L.push(k); }",
            "[...@L].forEach((x) => { @O['k' + x] = x; @B });",
            "[@O, @O].forEach((x) => { x.@K = @S; });",
            "switch (@S) { case 'a': @B case 'b': @B break; default: @B }",
            "{ const f# = () => { @B }; @B f#(); }",
            "{ const f# = () => { if (@T) return; @B }; f#(); f#(); }",
            "{ const f# = (x, v) => { x.@K = v; }; f#(@O, @S); f#(@O, @S); }",
            "{ const f# = (x) => { x.push(@S); return x; }; @l = f#(@L); }",
            "{ const f# = () => { @B }; rt(f#)(); }",
            "{ const x# = @O; @B x#.@K = @S; }",
            "{ const x# = @S; @B @s = x#; }",
            "{ class C# { o = @O; set(v) { this.o.@K = v; } } new C#().set(@S); }",
            "{ const m# = new Map([['k', @O]]); @B m#.get('k').@K = @S; }",
            "{ class C# { constructor(x) { x.@K = @S; @B } } new C#(@O); }",
            "{ class C# { static p = (@s = @S); q = @L.push(@S); } if (@T) new C#(); }",
            "{ const x# = { get p() { @B return 'g'; }, set p(v) { @s = v; } }; x#.p = x#.p; }",
            "{ const x# = { f() { @B } }; if (@T) x#.f(); }",
            "{ const f# = (g) => { g(); @B }; f#(() => { @B }); }",
            "{ const f# = (n) => { @B if (n) f#(n - 1); }; f#(1); }",
            "{ const f# = (x = @O, y = (@s = @S)) => { x.@K = y; }; f#(); }",
            "{ const all# = []; all#.push(() => { @B }); @B all#.forEach((f) => f()); }",
            "{ const { o: x#, l: y# } = box; @B x#.@K = @S; y#.push(@S); }",
            "{ let i# = 0; do { @B } while (++i# < 2 && (@T)); }",
            "(@T) && (@s = @S);",
            "@l = [...@L].map((x) => { @B return x; });",
            "done#: { if (@T) break done#; @B }",
        )
        is_plain = depth <= 0 or self._random.random() < 0.55
        return self._pick(2 if is_plain else depth, *(plain if is_plain else nested))
