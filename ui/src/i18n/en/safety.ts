// English for plan mode, the sandbox, rules and the reviewer.
export const safety = {
  mode: {
    build: {
      name: "Build",
      about: "Does the work, as far as the trust level allows.",
    },
    plan: {
      name: "Plan",
      about: "Investigates, changes nothing, and proposes a plan.",
    },
  },
  proposal: {
    title: "The plan is ready",
    about: "Accepting it switches this session to Build.",
    accept: "Accept and build",
    edit: "Edit the plan",
    sendBack: "Send back with comments",
    comments: "What should change in the plan?",
    carryOut: "Carry out the plan.",
    carryOutEdited: "Carry out the plan as I have edited it:",
  },
  sandbox: {
    ready:
      "The sandbox works here. A command in it has no network, and writes only to the workspace, a temporary folder and Tiller's caches.",
    missing: "There is no sandbox here, so commands ask first.",
  },
  rules: {
    title: "Rules",
    about: "An allow rule answers a question for you. A deny rule holds at every trust level.",
    none: "No rule is saved yet.",
    allow: "Allow",
    deny: "Deny",
    kind: "Answer",
    pattern: "Rule",
    where: "Holds in",
    everywhere: "Every workspace",
    examples:
      "Such as shell(git status), shell(uv sync):network, read(docs/**), edit(*.lock) or web_fetch(example.com).",
    add: "Add",
    remove: "Remove {{name}}",
    removed: "Removed {{name}}.",
  },
  access: {
    title: "Folders and rules of this session",
    folders: "Further folders",
    aboutFolders: "The agent treats them as part of the workspace.",
    addFolder: "Add a folder…",
    aboutRules: "They hold in this session only, beside the rules saved in Settings.",
  },
  reviewer: {
    about:
      "Under the Reviewed trust level it answers before you are asked. It sees your words, the plan and the call, and never tool output.",
    none: "None",
    model: "A saved model",
    jev: "The Jev service",
    addressHint: "Your words, the plan and each call in question are sent to this address.",
    save: "Test and save",
    rulings: {
      allow: "The reviewer allowed it.",
      ask: "The reviewer left it to you.",
      deny: "The reviewer denied it.",
    },
  },
};
