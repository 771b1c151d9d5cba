// A named re-export lets the bundler leave out the grammars that lowlight's index also exports.
export { createLowlight } from "lowlight";
