// The Simplified Chinese catalogue.
import { errors } from "./errors";
import { settings } from "./settings";
import { workbench } from "./workbench";

export const zhCN = { ...workbench, ...settings, errors };
