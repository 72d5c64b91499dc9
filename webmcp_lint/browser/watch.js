/**
 * Runs in each frame before the page's own code, and tells of each call of `registerTool` and of
 * each timer. The protocol has no event for a refusal, and leaves out some of a tool's fields.
 *
 * @param {string} mark What each of our messages starts with.
 * @param {string[]} keys The keys of a definition that are wanted.
 * @param {number} longest The milliseconds of the longest timer that is waited for.
 */
export default function watch(mark, keys, longest) {
  // The page may replace any of these.
  const { apply } = Reflect;
  const { stringify } = JSON;
  const { debug } = console;
  const NativePromise = Promise;
  const { then } = Promise.prototype;
  const now = performance.now.bind(performance);
  const page = /** @type {any} */ (globalThis);

  /** A console message brings its call stack along. @param {object} news */
  const tell = (news) => debug(mark, stringify({ __proto__: null, ...news }));

  /** A getter may throw, and a value may hold a cycle. @param {() => unknown} read */
  function asJson(read) {
    try {
      return stringify(read());
    } catch {
      return undefined;
    }
  }

  /** @param {any} tool @param {any} options */
  function describe(tool, options) {
    const fields = Object.create(null);
    for (const key of keys) fields[key] = asJson(() => tool[key]);
    // It may be a call in the style of another API, with the name first.
    if (typeof tool === "string") fields.name = stringify(tool);
    return {
      fields,
      exposedTo: asJson(() => [...options.exposedTo].map(String)),
      isBareSignal: options instanceof AbortSignal,
      isAborted: asJson(() => options.signal.aborted),
    };
  }

  let calls = 0;
  const watched = new WeakSet();
  /** @param {any} owner @param {boolean} isPolyfill */
  function wrapMethodOf(owner, isPolyfill) {
    if (typeof owner?.registerTool !== "function" || watched.has(owner.registerTool)) return;
    const wrapper = new Proxy(owner.registerTool, {
      apply(register, context, given) {
        const call = ++calls;
        const [tool, options] = given;
        const started = () => tell({ call, isPolyfill, ...describe(tool, options) });
        /** @param {any} error */
        function failed(error) {
          tell({
            failed: call,
            error: asJson(() => error.name),
            reason: asJson(() => error.message ?? String(error)),
            isAbort: asJson(() => options.signal.aborted && options.signal.reason === error),
          });
          throw error;
        }
        let result;
        try {
          result = apply(register, context, given);
        } catch (error) {
          started();
          failed(error);
        }
        started();
        // The page gets a promise that fails as the first does, so an unhandled one stays so.
        if (result instanceof NativePromise) return apply(then, result, [undefined, failed]);
        return typeof result?.then === "function" ? result.then(undefined, failed) : result;
      },
    });
    watched.add(wrapper);
    Reflect.set(owner, "registerTool", wrapper);
  }

  // A polyfill may put itself in front of the browser, and refuse a tool before the browser can.
  Object.defineProperty = new Proxy(Object.defineProperty, {
    apply(define, self, given) {
      const [owner, key, descriptor] = given;
      if (key === "modelContext" && owner === document) wrapMethodOf(descriptor?.value, true);
      return apply(define, self, given);
    },
  });

  function wrapBrowsersOwn() {
    wrapMethodOf(page.ModelContext?.prototype, false);
    return "ModelContext" in page;
  }
  if (!wrapBrowsersOwn()) {
    // An origin-trial token in a <meta> brings the API later.
    new MutationObserver((_, observer) => {
      if (wrapBrowsersOwn()) observer.disconnect();
    }).observe(document, { childList: true, subtree: true });
  }

  // The tenths of a second in which a timer is known to be due.
  const told = Object.create(null);
  /** @param {unknown} given A timer's milliseconds. */
  function tellOfTimer(given) {
    const delay = typeof given === "number" ? given : 0;
    const tenth = ((now() + delay) / 100) | 0;
    if (delay > longest || told[tenth]) return;
    told[tenth] = true;
    tell({ timer: delay });
  }
  page.setTimeout = new Proxy(page.setTimeout, {
    apply(start, self, given) {
      tellOfTimer(given[1]);
      return apply(start, self, given);
    },
  });
  page.setInterval = new Proxy(page.setInterval, {
    apply(start, self, [callback, delay, ...rest]) {
      /** @this {unknown} @param {...unknown} given */
      function tick(...given) {
        tellOfTimer(delay);
        return apply(callback, this, given);
      }
      tellOfTimer(delay);
      return apply(start, self, [typeof callback === "function" ? tick : callback, delay, ...rest]);
    },
  });
}
