// Counts the bytes that Pyodide fetches, and notices a failure, which it would only log.

/**
 * Do some work while watching every fetch. It rejects as soon as one fails.
 * @template Result
 * @param {() => Promise<Result>} work
 * @param {(bytes: number) => void} onProgress
 * @returns {Promise<Result>}
 */
export function watchingDownloads(work, onProgress) {
  const plainFetch = globalThis.fetch;
  let received = 0;

  /** @param {Response} response */
  async function count(response) {
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const reader = response.clone().body?.getReader();
    for (let part; (part = (await reader?.read())?.value); ) onProgress((received += part.length));
  }

  return new Promise((resolve, reject) => {
    globalThis.fetch = (resource, options) => {
      const response = plainFetch(resource, options);
      response.then(count).catch((error) => {
        reject(new Error(`${resource} could not be downloaded: ${error.message}`));
      });
      return response;
    };
    work().then(resolve, reject);
  }).finally(() => (globalThis.fetch = plainFetch));
}
