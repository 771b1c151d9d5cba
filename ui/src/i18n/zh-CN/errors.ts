// Simplified Chinese for each error: what went wrong, and the next step.
import type { ErrorCode } from "../../generated/protocol";

export const errors: Record<ErrorCode, { headline: string; next: string }> = {
  invalid_input: {
    headline: "无法使用该值",
    next: "请修正后重试。",
  },
  invalid_config: {
    headline: "无法读取设置",
    next: "请修正 config.toml 或上面提到的 TILLER_* 变量，然后重试。",
  },
  no_model: {
    headline: "尚未连接模型",
    next: "请先连接模型再发送，已输入的内容会保留。",
  },
  unknown_model: {
    headline: "该模型配置不存在",
    next: "请选择其他模型，或在设置中添加。",
  },
  unknown_session: {
    headline: "该会话不存在",
    next: "请在侧栏选择其他会话，或新建会话。",
  },
  unknown_approval: {
    headline: "该请求已不再等待答复",
    next: "请刷新会话查看最新状态。",
  },
  unknown_job: {
    headline: "该任务已不存在",
    next: "后台任务会随 Tiller 退出而结束，可以让智能体重新启动它。",
  },
  folder_missing: {
    headline: "找不到文件夹",
    next: "请恢复该文件夹，或从它现在的位置打开。",
  },
  name_taken: {
    headline: "名称已被使用",
    next: "请换一个名称，或编辑同名配置。",
  },
  key_missing: {
    headline: "找不到密钥",
    next: "请重新输入密钥，或设置环境变量后重启 Tiller。",
  },
  keychain_unavailable: {
    headline: "系统钥匙串不可用",
    next: "请解锁后重试，或改用环境变量存放密钥。",
  },
  key_refused: {
    headline: "服务器拒绝了密钥",
    next: "请确认密钥完整、未过期，且适用于此地址。",
  },
  quota_exhausted: {
    headline: "账户额度已用完",
    next: "请向服务商充值，或选择其他模型。",
  },
  model_unreachable: {
    headline: "无法连接到该地址",
    next: "请检查地址、网络和代理，并确认服务器正在运行。",
  },
  model_unavailable: {
    headline: "服务器持续繁忙或无响应",
    next: "请稍后重试，或选择其他模型。",
  },
  model_not_found: {
    headline: "服务器上没有此模型",
    next: "请检查模型名称、地址和协议。",
  },
  model_refused: {
    headline: "请求被拒绝",
    next: "请改写消息、检查模型配置，或选择其他模型。",
  },
  model_unintelligible: {
    headline: "无法解析服务器的响应",
    next: "请确认所选协议与该地址一致。",
  },
  model_test_failed: {
    headline: "模型未通过测试",
    next: "请换一个模型。若模型不支持工具调用，可在设置的“高级”中选择 JSON 动作。",
  },
  context_overflow: {
    headline: "对话已超出模型的上下文窗口",
    next: "请在“上下文”页压缩对话、选择窗口更大的模型，或新建会话。",
  },
  message_too_large: {
    headline: "消息过大，超出模型的容量",
    next: "请缩短消息或移除附件。智能体可以自行读取工作区中的文件。",
  },
  invalid_attachment: {
    headline: "无法添加该文件",
    next: "请添加不超过 32 MB 的 PNG、JPEG、GIF、WebP 图片或文本文件。",
  },
  step_limit: {
    headline: "运行已达到步数上限",
    next: "重试即可继续，也可以在设置中提高上限。",
  },
  cost_limit: {
    headline: "运行已达到费用上限",
    next: "重试即可继续，且不再受该上限限制。",
  },
  repeated_failure: {
    headline: "模型反复执行同一个失败的调用",
    next: "请告诉它换一种做法，或选择其他模型。",
  },
  session_busy: {
    headline: "会话正在运行",
    next: "请等待运行结束，或先停止它。",
  },
  nothing_to_do: {
    headline: "没有可执行的内容",
    next: "发送消息即可给智能体新的任务。",
  },
  already_answered: {
    headline: "该请求已有答复",
    next: "以先前的答复为准。如需调整，请发送消息。",
  },
  already_sent: {
    headline: "该消息已不在队列中",
    next: "如需调整，请再发送一条消息。",
  },
  invalid_rule: {
    headline: "无法使用该规则",
    next: "请参照 shell(git status)、read(docs/**) 或 web_fetch(example.com) 的写法。",
  },
  no_reviewer: {
    headline: "尚未设置审查员",
    next: "请在设置中选择审查员，或改用其他信任级别。",
  },
  reviewer_failed: {
    headline: "审查员没有给出可用的结论",
    next: "请检查其地址和密钥，或选择其他审查员。",
  },
  sandbox_unavailable: {
    headline: "沙箱不可用",
    next: "在此期间运行命令前会先询问。可运行“tiller doctor”查看解决办法。",
  },
  rewind_refused: {
    headline: "未回退任何内容",
    next: "请排除有冲突的文件，或选择仍然恢复。",
  },
  change_refused: {
    headline: "未改动任何内容",
    next: "请查看当前的更改，然后重试。",
  },
  no_repository: {
    headline: "此文件夹不在 git 仓库中",
    next: "请选择“上一轮”或“整个会话”，它们不需要 git。",
  },
  git_failed: {
    headline: "Git 操作失败",
    next: "请解决其指出的问题，然后重试。",
  },
  no_editor: {
    headline: "无法打开编辑器",
    next: "请用“tiller config set editor 程序名”指定编辑器。",
  },
  invalid_import: {
    headline: "无法导入该文件",
    next: "请选择由 Tiller 导出的 JSON 会话文件。",
  },
  storage: {
    headline: "Tiller 无法读写数据",
    next: "请检查磁盘空间和 Tiller 主目录的权限，然后重试。",
  },
  store_too_new: {
    headline: "数据由更新版本的 Tiller 写入",
    next: "请升级 Tiller，数据未被改动。",
  },
  no_display: {
    headline: "没有可用的显示器",
    next: "请在桌面环境中启动 Tiller，或在终端中使用“tiller run”。",
  },
  desktop_missing: {
    headline: "未安装桌面应用",
    next: "请将 tiller-desktop 安装到 tiller 命令所在的目录。",
  },
  internal: {
    headline: "Tiller 内部出错",
    next: "请重试。如果问题持续出现，请重启 Tiller 并反馈上面的信息。",
  },
};
