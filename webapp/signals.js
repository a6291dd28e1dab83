// Lets a signal reach Python, with the help of _suspension.py.

/**
 * Python polls by reading element 0 and then clearing it, which could erase a signal that came in
 * between.
 * @param {Int32Array | Uint8Array} shared its first element is the signal
 * @param {() => void} onTaken
 * @returns {any}
 */
export function signalBuffer(shared, onTaken) {
  let seen = 0;
  return {
    get 0() {
      return (seen = shared[0]);
    },
    set 0(cleared) {
      if (!seen) return;
      shared[0] = cleared;
      onTaken();
    },
  };
}
