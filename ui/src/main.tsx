// The entry point: loads the base styles, connects to the host and draws the window.
import "@fontsource-variable/inter";
import "@fontsource-variable/jetbrains-mono";
import "./styles/tokens.css";
import "./styles/base.css";
import "./controls/controls.css";
import "./i18n";
import { createRoot } from "react-dom/client";
import { App } from "./app/App";
import { start } from "./app/start";
import { followTextSize } from "./settings/textSize";

followTextSize();
const root = document.getElementById("root");
if (root) createRoot(root).render(<App />);
void start();
