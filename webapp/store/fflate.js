// All that the playground takes from fflate. The site serves this file bundled with it.

export { unzipSync, zipSync } from "fflate";
