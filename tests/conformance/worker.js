import { serve } from "./python.js";

serve();
