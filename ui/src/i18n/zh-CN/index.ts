// The Simplified Chinese catalogue.

import { changes } from "./changes";
import { errors } from "./errors";
import { history } from "./history";
import { navigation } from "./navigation";
import { safety } from "./safety";
import { settings } from "./settings";
import { workbench } from "./workbench";

export const zhCN = { ...workbench, ...settings, ...safety, ...history, ...navigation, changes, errors };
