// All that the playground takes from idb. The site serves this file bundled with it.

export { openDB } from "idb";
