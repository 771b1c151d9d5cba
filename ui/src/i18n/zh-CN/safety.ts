// Simplified Chinese for plan mode, the sandbox, rules and the reviewer.
export const safety = {
  mode: {
    build: {
      name: "执行",
      about: "在信任级别允许的范围内完成工作。",
    },
    plan: {
      name: "规划",
      about: "只调查、不做任何改动，最后提出计划。",
    },
  },
  proposal: {
    title: "计划已就绪",
    about: "接受后，此会话将切换到“执行”模式。",
    accept: "接受并执行",
    edit: "编辑计划",
    sendBack: "提出修改意见",
    comments: "计划需要怎样修改？",
    carryOut: "请执行该计划。",
    carryOutEdited: "请按我修改后的计划执行：",
  },
  sandbox: {
    ready: "沙箱可用。其中的命令无法联网，只能写入工作区、临时文件夹和 Tiller 的缓存。",
    missing: "这里没有沙箱，因此运行命令前会先询问。",
  },
  rules: {
    title: "规则",
    about: "允许规则会替你答复询问，拒绝规则在任何信任级别下都生效。",
    none: "尚未保存任何规则。",
    allow: "允许",
    deny: "拒绝",
    kind: "答复",
    pattern: "规则",
    where: "适用范围",
    everywhere: "所有工作区",
    examples: "例如 shell(git status)、shell(uv sync):network、read(docs/**)、edit(*.lock) 或 web_fetch(example.com)。",
    add: "添加",
    remove: "移除 {{name}}",
    removed: "已移除 {{name}}。",
  },
  access: {
    title: "此会话的文件夹和规则",
    folders: "附加文件夹",
    aboutFolders: "智能体会把它们视为工作区的一部分。",
    addFolder: "添加文件夹…",
    aboutRules: "仅在此会话中生效，与设置中保存的规则同时适用。",
  },
  reviewer: {
    about: "在“先经审查”信任级别下，它会先于你作出答复。它能看到你的消息、计划和调用，但看不到工具输出。",
    none: "不使用",
    model: "已保存的模型",
    jev: "Jev 服务",
    addressHint: "你的消息、计划和待审查的调用会发送到此地址。",
    save: "测试并保存",
    rulings: {
      allow: "审查员已允许。",
      ask: "审查员交由你决定。",
      deny: "审查员已拒绝。",
    },
  },
};
