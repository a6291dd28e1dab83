// Loads Hugging Face's tokenizer, and mends the steps in which JavaScript's view of Unicode would
// give other ids than the Rust tokenizer, with which the models were trained.
({
  /** @param {string} url */
  load: (url) => import(new URL(url, location.href).href),

  /**
   * @param {any} library
   * @param {string} json
   */
  create(library, json) {
    const RARE_IDEOGRAPHS = /[\u{20000}-\u{2a6df}\u{2a700}-\u{2b81f}\u{2b920}-\u{2ceaf}\u{2f800}-\u{2fa1f}]/gu;

    /**
     * @param {any} normalizer
     * @param {(text: string) => string} change
     */
    function precede(normalizer, change) {
      const normalize = normalizer.normalize.bind(normalizer);
      normalizer.normalize = (/** @type {string} */ text) => normalize(change(text));
    }

    /** @param {any} step a normalizer or a pre-tokenizer, or a sequence of them */
    function mend(step) {
      (step?.normalizers ?? step?.tokenizers)?.forEach(mend);
      const { type, ...options } = step?.config ?? {};
      if (type === "Digits") {
        step.pattern = options.individual_digits ? /\P{N}+|\p{N}/gu : /\P{N}+|\p{N}+/gu;
      }
      if (type === "ByteLevel") {
        const source = step.pattern.source.replaceAll("\\s", "\\p{White_Space}");
        step.pattern = new RegExp(source.replaceAll("\\S", "\\P{White_Space}"), "gu");
      }
      // toLowerCase has another sigma for the end of a word.
      if (type === "Lowercase" || options.lowercase) precede(step, (s) => s.replaceAll("Σ", "σ"));
      if (options.handle_chinese_chars) precede(step, (s) => s.replace(RARE_IDEOGRAPHS, " $& "));
    }

    const settings = { clean_up_tokenization_spaces: false };
    const tokenizer = new library.Tokenizer(JSON.parse(json), settings);
    [tokenizer.normalizer, tokenizer.pre_tokenizer].forEach(mend);
    return tokenizer;
  },
});
