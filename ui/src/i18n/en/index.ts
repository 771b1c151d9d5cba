// The English catalogue.
import { errors } from "./errors";
import { settings } from "./settings";
import { workbench } from "./workbench";

export const en = { ...workbench, ...settings, errors };
