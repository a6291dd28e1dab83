// Walks a plan's draws and loops, for either back end. The file is one expression.

/**
 * @typedef {{draws: [Draw | Dispatch | Loop, number[]][], constants: any[]}} Routine
 *   each draw's operands are places in the variables, or in `constants` if negative
 * @typedef {{source: number[], target: number[], pitch: number, texelBytes: number}} Stack
 *   each layout is a width, a layer's texels and the layers
 * @typedef {object} Loop see schedule/loop.py
 * @property {Routine} body
 * @property {number[]} order
 * @property {[number, number, number[]][]} carried
 * @property {[number, number, Stack][]} stacks
 * @property {number} first
 * @property {number} stride
 * @property {number} passes
 * @typedef {(
 *   issue: (step: any, operands: any[]) => void,
 *   copyRow: (stack: Stack, from: any, to: any, index: number) => void,
 *   flushNowAndThen: () => void,
 * ) => {
 *   issueAll: (routine: Routine, variables: any[]) => void,
 *   makePasses: (loop: Loop, first: number, passes: number, operands: any[]) => void,
 * }} MakePlans
 */

/** @satisfies {MakePlans} */ ((issue, copyRow, flushNowAndThen) => {
  /** @type {(routine: Routine, variables: any[]) => void} */
  function issueAll({ draws, constants }, variables) {
    for (const [step, places] of draws) {
      const operands = places.map((place) => (place < 0 ? constants[~place] : variables[place]));
      if ("body" in step) makePasses(step, step.first, step.passes, operands);
      else issue(step, operands);
    }
    flushNowAndThen();
  }

  /** @type {(loop: Loop, first: number, passes: number, operands: any[]) => void} */
  function makePasses({ body, order, carried, stacks, stride }, first, passes, operands) {
    const variables = order.map((place) => operands[place]);
    for (let left = passes, index = first; left > 0; left--, index += stride) {
      variables[order.length - 1] = index;
      for (const [, result, homes] of carried) variables[result] = operands[homes[left % 2]];
      issueAll(body, variables);
      for (const [from, to, stack] of stacks) copyRow(stack, variables[from], operands[to], index);
      for (const [argument, result] of carried) variables[argument] = variables[result];
    }
  }

  return { issueAll, makePasses };
});
