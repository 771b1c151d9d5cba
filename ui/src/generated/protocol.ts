// Generated from the protocol crate by `cargo xtask types`. Do not edit.

export type Methods = {
  "settings.get": { params: Nothing, reply: Settings },
  "settings.problems": { params: Nothing, reply: Array<TillerError> },
  "settings.set": { params: SetSetting, reply: Settings },
  "settings.set_web_search": { params: SetWebSearch, reply: Settings },
  "sandbox.status": { params: Nothing, reply: SandboxStatus },
  "reviewer.setup": { params: SetReviewer, reply: Settings },
  "reviewer.test": { params: Nothing, reply: Review },
  "rules.list": { params: Nothing, reply: Array<SavedRule> },
  "rules.add": { params: AddRule, reply: SavedRule },
  "rules.remove": { params: RuleRef, reply: SavedRule },
  "models.list": { params: ListModels, reply: Array<SavedModel> },
  "models.show": { params: ModelName, reply: ModelDetails },
  "models.presets": { params: Nothing, reply: Array<Preset> },
  "models.discover": { params: ModelDraft, reply: Array<OfferedModel> },
  "models.test": { params: ModelDraft, reply: ModelTest },
  "models.save": { params: SaveModel, reply: SavedModel },
  "models.use": { params: ModelName, reply: SavedModel },
  "models.remove": { params: ModelName, reply: ModelName },
  "workspaces.list": { params: Nothing, reply: Array<Workspace> },
  "workspaces.add": { params: Folder, reply: Workspace },
  "workspaces.remove": { params: Folder, reply: Workspace },
  "workspaces.browse": { params: Browse, reply: FolderListing },
  "workspaces.analyze": { params: Folder, reply: Project },
  "sessions.list": { params: ListSessions, reply: Array<Session> },
  "sessions.search": { params: SearchSessions, reply: Array<SessionMatch> },
  "sessions.get": { params: SessionRef, reply: Session },
  "sessions.view": { params: SessionRef, reply: SessionView },
  "sessions.records": { params: ListRecords, reply: Array<LogRecord> },
  "sessions.run": { params: RunSession, reply: Session },
  "sessions.stop": { params: SessionRef, reply: Session },
  "sessions.configure": { params: ConfigureSession, reply: Session },
  "sessions.compact": { params: CompactSession, reply: Session },
  "sessions.context": { params: ReportContext, reply: ContextReport },
  "sessions.rename": { params: RenameSession, reply: Session },
  "sessions.archive": { params: ArchiveSession, reply: Session },
  "sessions.delete": { params: SessionRef, reply: Session },
  "sessions.fork": { params: ForkSession, reply: Session },
  "sessions.export": { params: ExportSession, reply: string },
  "sessions.import": { params: ImportSession, reply: Session },
  "sessions.preview_rewind": { params: RewindSession, reply: RewindPreview },
  "sessions.rewind": { params: RewindSession, reply: RewindPreview },
  "changes.list": { params: ListChanges, reply: ChangeList },
  "changes.read": { params: ReadChanges, reply: Array<ChangeDetail> },
  "changes.wait": { params: AwaitChanges, reply: number },
  "changes.revert": { params: RevertChanges, reply: string },
  "changes.undo": { params: UndoRevert, reply: null },
  "changes.commit": { params: CommitChanges, reply: string },
  "changes.open": { params: OpenInEditor, reply: null },
  "queue.add": { params: AddToQueue, reply: Session },
  "queue.change": { params: ChangeQueued, reply: Session },
  "approvals.list": { params: Nothing, reply: Array<Approval> },
  "approvals.answer": { params: AnswerApproval, reply: Approval },
  "jobs.output": { params: JobRef, reply: string },
  "jobs.input": { params: FeedJob, reply: null },
  "jobs.stop": { params: JobRef, reply: null },
  "attachments.add": { params: AddAttachment, reply: Attachment },
  "attachments.read": { params: BlobRef, reply: string },
  "drafts.get": { params: DraftRef, reply: UserMessage },
  "drafts.save": { params: SaveDraft, reply: null },
};

export type Ability = "answers" | "streams" | "calls_tools";

/**
 * An image or a text file of at most 32 MB.
 */
export type AddAttachment = { "path": string } | { "content": { name: string, base64: string, } };

export type AddRule = { rule: Rule, 
/**
 * Null for every workspace.
 */
workspace: string | null, };

/**
 * A live run, in any process, takes the message; otherwise it waits for the next `sessions.run`.
 */
export type AddToQueue = { session: string, message: UserMessage, 
/**
 * Send it at the next step. That also withdraws what the run is asking.
 */
now: boolean, };

export type Answer = { "type": "allow", remember: boolean, } | { "type": "deny", reason: string, } | { "type": "reply", text: string, } | { "type": "withdrawn" };

/**
 * A live run takes the answer at once; any other needs `sessions.run` to go on.
 */
export type AnswerApproval = { approval: string, answer: Answer, 
/**
 * With `allow`: allow rules to save for the session's workspace. If one is not valid, nothing is answered.
 */
always?: Array<string>, };

/**
 * A call that waits for its user. It is bound to that one call, and outlives the process.
 */
export type Approval = { id: string, session: string, call: string, tool: string, input: JsonValue, concern: Concern, 
/**
 * The concern as an English sentence.
 */
reason: string, preview: Preview, 
/**
 * Narrow allow rules that together would answer it from now on; empty when there are none to offer.
 */
suggested_rules: Array<string>, };

export type ArchiveSession = { session: string, archived: boolean, };

/**
 * A validated image or text file, held in the store.
 */
export type Attachment = { name: string, 
/**
 * `image/png`, `image/jpeg`, `image/gif`, `image/webp`, or `text/plain` in UTF-8.
 */
media_type: string, blob: string, bytes: number, };

/**
 * Answers with the workspace's revision once that is not `seen`, or after some minutes.
 * The workspace is watched only while someone waits.
 */
export type AwaitChanges = { 
/**
 * Any name for the client. Its earlier wait ends.
 */
viewer: string, 
/**
 * Null only ends the earlier wait.
 */
session: string | null, seen: number | null, };

/**
 * `attachments.read` answers in base64.
 */
export type BlobRef = { blob: string, };

/**
 * For choosing a folder from a client that has no native picker on the host's machine.
 */
export type Browse = { 
/**
 * Null for the user's home folder.
 */
path: string | null, };

export type Call = { 
/**
 * Made by Tiller: unique in the session and valid on every protocol.
 */
id: string, tool: string, 
/**
 * An object; or, when the model sent something else, its raw text as a string.
 */
input: JsonValue, };

export type CallResult = { call: string, status: CallStatus, 
/**
 * What the model is told.
 */
text: string, image?: Attachment, detail?: Detail, duration_ms: number, };

export type CallStatus = "ok" | "error" | "denied" | "interrupted";

export type ChangeDetail = { file: ShownFile, hunks: Array<TitledHunk>, 
/**
 * `data:` addresses.
 */
old_image: string | null, new_image: string | null, };

export type ChangeList = { files: Array<ChangeSummary>, 
/**
 * Files past the limits, and those whose names are not Unicode.
 */
omitted: number, 
/**
 * Checkpoints that are no longer stored, whose changes are missing.
 */
expired: number, };

export type ChangeQueued = { session: string, id: string, change: QueueChange, };

/**
 * What the files on disk are compared with.
 */
export type ChangeScope = "turn" | "session" | "tree";

export type ChangeSummary = { file: ShownFile, change: FileChange, content: ContentKind, added: number, removed: number, 
/**
 * How many lines each hunk has, with its context.
 */
hunks: Array<number>, old_bytes: number, new_bytes: number, mode_changed: boolean, };

export type ChangedFile = { 
/**
 * Relative to the workspace, with `/`; absolute when outside it.
 */
path: string, change: FileChange, };

/**
 * What one call or one rewind changed. The bytes are kept apart from the log, and may expire.
 */
export type Checkpoint = { 
/**
 * The call's id, or one made for a rewind.
 */
id: string, 
/**
 * The first 200.
 */
files: Array<ChangedFile>, file_count: number, duration_ms: number, };

/**
 * Commits these files of the `tree` scope and nothing else. The reply says where HEAD is then.
 */
export type CommitChanges = { session: string, files: Array<ShownFile>, message: string, };

/**
 * Summarises an idle session's history. It returns when that is done, and `sessions.stop` cancels it.
 */
export type CompactSession = { session: string, 
/**
 * What the summary should keep above all.
 */
focus?: string, };

/**
 * Makes room in the prompt. The log keeps everything.
 */
export type Compaction = { 
/**
 * It covers the entries before this one.
 */
before: number, 
/**
 * What stands in their place; null when only their tool output is hidden.
 */
summary: string | null, tokens_before: number, tokens_after: number, usage: Usage, cost: number | null, duration_ms: number, };

/**
 * What about a call needs its user's word.
 */
export type Concern = "read_outside" | "read_secret" | "write" | "write_outside" | "write_protected" | "command" | "command_network" | "command_git" | "command_unconfined" | "irreversible" | "network" | "question";

/**
 * Works during a run too, from its next step.
 */
export type ConfigureSession = { session: string, setup: SetupChange, };

export type ContentKind = "text" | "link" | "image" | "binary" | "large" | "unkept";

export type ContextKind = "prompt" | "tools" | "instructions" | "history" | "tool_output";

/**
 * What the model is sent at the next step.
 */
export type ContextReport = { context_window: number, 
/**
 * In the order sent. Tokens are estimates.
 */
sections: Array<ContextSection>, 
/**
 * The request's body, byte for byte.
 */
request: string, };

export type ContextSection = { kind: ContextKind, 
/**
 * A tool's name, an attachment's name, `user`, `assistant`, `thinking`, `summary`, or a note's kind.
 */
label: string, text: string, tokens: number, };

/**
 * Facts for a call's row in the timeline, beyond its input and the text that the model got.
 */
export type Detail = { "type": "lines", first: number, last: number, } | { "type": "ocr" } | { "type": "found", count: number, cut: boolean, } | { "type": "changes", files: Array<FileDiff>, } | { "type": "command", exit: Exit, sandboxed: boolean, 
/**
 * Protected paths that the command created, which the user should look at.
 */
new_protected: Array<string>, } | { "type": "job", id: number, } | { "type": "plan", items: Array<PlanItem>, } | { "type": "page", url: string, title: string | null, };

export type DraftRef = { 
/**
 * A session's id, or a workspace's path for a session not yet started.
 */
owner: string, };

export type EditFormat = "replace" | "patch";

/**
 * How hard a model thinks. Where none is set, the model's own default holds.
 */
export type Effort = "off" | "low" | "medium" | "high";

export type EffortChoice = "default" | Effort;

export type Entry = { "type": "configured" } & Setup | { "type": "run_started" } | { "type": "epoch" } & Epoch | { "type": "user" } & UserMessage | { "type": "note" } & Note | { "type": "reply" } & Reply | { "type": "approval_requested" } & Approval | { "type": "approval_answered", approval: string, answer: Answer, } | { "type": "call_started", call: string, } | { "type": "call_finished" } & CallResult | { "type": "reviewed", call: string, review: Review, } | { "type": "checkpoint" } & Checkpoint | { "type": "compacted" } & Compaction | { "type": "queued" } & QueuedMessage | { "type": "unqueued", id: string, } | { "type": "stop_requested" } | { "type": "rewound" } & Rewind | { "type": "renamed", title: string, } | { "type": "archived", archived: boolean, } | { "type": "run_ended" } & RunSummary;

export type Envelope = { 
/**
 * Rises by one with each event of a host.
 */
seq: number, event: HostEvent, };

/**
 * Freezes the system prompt and tools. Until the next epoch, each request only extends the last.
 */
export type Epoch = { 
/**
 * Names the endpoint and model whose reasoning may be replayed.
 */
model: string, context_window: number, 
/**
 * The system prompt and tools, as JSON.
 */
prefix: string, };

export type ErrorCode = "invalid_input" | "invalid_config" | "no_model" | "unknown_model" | "unknown_session" | "unknown_approval" | "unknown_job" | "folder_missing" | "name_taken" | "key_missing" | "keychain_unavailable" | "key_refused" | "quota_exhausted" | "model_unreachable" | "model_unavailable" | "model_not_found" | "model_refused" | "model_unintelligible" | "model_test_failed" | "context_overflow" | "message_too_large" | "invalid_attachment" | "step_limit" | "cost_limit" | "repeated_failure" | "session_busy" | "nothing_to_do" | "already_answered" | "already_sent" | "invalid_rule" | "no_reviewer" | "reviewer_failed" | "sandbox_unavailable" | "rewind_refused" | "change_refused" | "no_repository" | "git_failed" | "no_editor" | "invalid_import" | "storage" | "store_too_new" | "no_display" | "desktop_missing" | "internal";

/**
 * How a process ended.
 */
export type Exit = { "type": "code", code: number, } | { "type": "signal", signal: number, } | { "type": "timed_out" } | { "type": "stopped" };

export type ExportFormat = "json" | "markdown";

/**
 * The reply is the export, or empty when it was written to `path`.
 */
export type ExportSession = { session: string, format: ExportFormat, path?: string, };

export type FeedJob = { session: string, job: number, text: string, };

export type FileChange = "added" | "modified" | "deleted";

export type FileDiff = { 
/**
 * Relative to the workspace, with `/`; absolute when outside it.
 */
path: string, change: FileChange, moved_from?: string, added: number, removed: number, hunks: Array<Hunk>, 
/**
 * The hunks leave part of the change out, because it is huge or binary.
 */
cut: boolean, 
/**
 * Syntax errors that the change introduced; absent when the language is not checked.
 */
syntax_errors?: Array<SyntaxError>, };

export type Folder = { path: string, };

export type FolderListing = { 
/**
 * Absolute, with links resolved.
 */
path: string, parent: string | null, 
/**
 * Absolute paths, by name; the first 5,000.
 */
folders: Array<string>, };

/**
 * Copies the conversation into a new session. No file is touched.
 */
export type ForkSession = { session: string, 
/**
 * The copy ends just before this message, which becomes its draft; absent for all of it.
 */
before?: MessageRef, };

export type HeadMove = { 
/**
 * A branch with a short commit id, as `main (1a2b3c4)`.
 */
from: string, to: string, };

export type HostEvent = { "type": "logged", session: Session, records: Array<LogRecord>, } | { "type": "progress", session: string, progress: Progress, } | { "type": "jobs", session: string, jobs: Array<Job>, } | { "type": "session_deleted", session: string, } | { "type": "workspaces_changed" } | { "type": "settings_changed" };

export type Hunk = { old_start: number, new_start: number, 
/**
 * Each starts with ` `, `-` or `+`, and has no line ending.
 */
lines: Array<string>, };

/**
 * Makes a new session of a JSON export. It brings no trust, rule or permission with it.
 */
export type ImportSession = { path: string, workspace: string, };

/**
 * A command running, or once run, in the background.
 */
export type Job = { id: number, command: string, 
/**
 * Null while it runs.
 */
exit: Exit | null, };

export type JobRef = { session: string, job: number, };

export type JsonValue = number | string | boolean | Array<JsonValue> | { [key in string]: JsonValue } | null;

/**
 * A key as a person gives it. It has no `Debug`, so that it cannot be logged.
 */
export type KeyInput = "none" | { "secret": string } | { "env": string } | "keep";

/**
 * Where a key is kept.
 */
export type KeySource = "none" | { "keychain": string } | { "env": string };

export type Language = "system" | "en" | "zh-CN";

export type ListChanges = { session: string, scope: ChangeScope, };

export type ListModels = { 
/**
 * Keeps profiles whose name, model, protocol or address holds this text.
 */
filter?: string, };

/**
 * The page of records just before `before`, oldest first. A page never parts a call from the reply that made it.
 */
export type ListRecords = { session: string, 
/**
 * Absent for the newest page.
 */
before?: number, 
/**
 * With the records that rewinds left behind, as the trace shows them.
 */
all?: boolean, };

/**
 * Newest first.
 */
export type ListSessions = { workspace?: string, limit?: number, 
/**
 * The archived sessions instead of the others.
 */
archived?: boolean, };

/**
 * What a run has shown that is not in the log yet. A `reply`, `compacted` or `run_ended` entry clears it all, and a
 * `call_finished` entry clears that call's output.
 */
export type Live = { thinking: string, text: string, 
/**
 * The latest output of each running call.
 */
output: { [key in string]: string }, retry: Retry | null, compacting: boolean, };

export type LogRecord = { 
/**
 * Counts from 1 in each session. The conversation skips the records that a rewind left behind.
 */
seq: number, at: number, entry: Entry, };

/**
 * One of the user's messages in the conversation.
 */
export type MessageRef = { "turn": number } | { "seq": number };

export type Mode = "build" | "plan";

export type ModelDetails = { 
/**
 * Such as `••••4680`; null when there is no key or it cannot be read.
 */
masked_key: string | null, 
/**
 * The profile's own values, else those known or assumed for its model. Null when the profile cannot be used.
 */
effective_context_window: number | null, effective_max_output: number | null, effective_price: Price | null, name: string, default: boolean, 
/**
 * Defined by `TILLER_*` variables, so it cannot be edited or removed.
 */
from_environment: boolean, key: KeySource, protocol: Protocol, base_url: string, model: string, 
/**
 * In tokens. When absent it is looked up by the model's name.
 */
context_window?: number, max_output?: number, tool_calls: ToolCalls, edit_format: EditFormat, vision: boolean, effort?: Effort, temperature?: number, 
/**
 * Extra request headers. `{key}` in a value stands for the profile's key.
 */
headers?: { [key in string]: string }, 
/**
 * Extra fields, merged into each request's body.
 */
body?: { [key in string]: JsonValue }, 
/**
 * When absent it is looked up by the model's name.
 */
price?: Price, };

/**
 * A profile as a form holds it. `models.discover` ignores its `model`.
 */
export type ModelDraft = { profile: Profile, key: KeyInput, 
/**
 * The saved profile that is being edited.
 */
editing: string | null, };

export type ModelName = { name: string, };

/**
 * The result of trying a profile against its server.
 */
export type ModelTest = { proven: Array<Ability>, 
/**
 * Why the first ability that is not proven failed; null when all are.
 */
error: TillerError | null, first_output_ms: number | null, tokens_per_second: number | null, };

/**
 * Something that Tiller, not the user, tells the model.
 */
export type Note = { kind: NoteKind, text: string, };

export type NoteKind = "snapshot" | "instructions" | "continue" | "verify" | "repetition" | "setup" | "rewind";

export type Nothing = Record<symbol, never>;

/**
 * A model that an endpoint lists, with suggested limits.
 */
export type OfferedModel = { id: string, context_window: number | null, max_output: number | null, vision: boolean | null, };

/**
 * What a run does with a call that needs its user.
 */
export type OnApproval = "wait" | "pause" | "deny";

export type OpenInEditor = { session: string, path: string, line: number, };

export type Outcome = "completed" | "failed" | "paused" | "stopped";

/**
 * One piece of a model's reply.
 */
export type Part = { 
/**
 * What the provider needs back verbatim (signatures, its own ids). It is dropped when the epoch ends.
 */
replay?: JsonValue, } & ({ "type": "text", text: string, } | { "type": "thinking", text: string, } | { "type": "call" } & Call);

export type PlanItem = { text: string, status: PlanStatus, };

export type PlanStatus = "pending" | "active" | "done";

/**
 * Values that fill in the form for a well-known provider.
 */
export type Preset = { name: string, protocol: Protocol, base_url: string, needs_key: boolean, };

/**
 * What will happen if the call is allowed.
 */
export type Preview = { "type": "command", command: string, marked: Array<[number, number]>, } | { "type": "changes", files: Array<FileDiff>, } | { "type": "paths", paths: Array<string>, } | { "type": "url", url: string, } | { "type": "question", question: string, options: Array<string>, };

/**
 * US dollars per million tokens. A cache price that is absent equals `input`.
 */
export type Price = { input: number, output: number, cache_read?: number, cache_write?: number, };

/**
 * How to reach a model. Its key is kept apart.
 */
export type Profile = { protocol: Protocol, base_url: string, model: string, 
/**
 * In tokens. When absent it is looked up by the model's name.
 */
context_window?: number, max_output?: number, tool_calls: ToolCalls, edit_format: EditFormat, vision: boolean, effort?: Effort, temperature?: number, 
/**
 * Extra request headers. `{key}` in a value stands for the profile's key.
 */
headers?: { [key in string]: string }, 
/**
 * Extra fields, merged into each request's body.
 */
body?: { [key in string]: JsonValue }, 
/**
 * When absent it is looked up by the model's name.
 */
price?: Price, };

/**
 * A run's passing state, which is never stored.
 */
export type Progress = { "type": "text", text: string, } | { "type": "thinking", text: string, } | { "type": "output", call: string, text: string, } | { "type": "retrying" } & Retry | { "type": "compacting" } | { "type": "awaiting", approval: Approval, } | { "type": "warning", message: string, } | { "type": "lost", error: TillerError, };

/**
 * What a project is made of, and how it is built and tested.
 */
export type Project = { languages: Array<string>, manifests: Array<string>, entry_points: Array<string>, build_commands: Array<string>, test_commands: Array<string>, };

export type Protocol = "openai_chat_completions" | "openai_responses" | "anthropic_messages" | "gemini_generate_content" | "ollama_native_chat";

export type QueueChange = { "edit": UserMessage } | "send_now" | "delete";

export type QueuedMessage = { id: string, message: UserMessage, 
/**
 * It is sent at the model's next step, not when the model is done.
 */
now: boolean, };

/**
 * The reply leaves out files that have changed since they were listed.
 */
export type ReadChanges = { session: string, scope: ChangeScope, files: Array<ShownFile>, };

export type RenameSession = { session: string, title: string, };

/**
 * One step: a model's whole reply.
 */
export type Reply = { parts: Array<Part>, stop: StopReason, usage: Usage, 
/**
 * In US dollars; null when the price is unknown.
 */
cost: number | null, first_output_ms: number, duration_ms: number, };

export type ReportContext = { session: string, 
/**
 * A reply's record, for the request that brought it; absent for the next request.
 */
reply?: number, };

export type RestoredFile = { path: string, 
/**
 * What restoring does to the file.
 */
change: FileChange, 
/**
 * The commands during which it changed, by them or by the user; empty when only file tools changed it.
 */
commands: Array<string>, 
/**
 * Someone else has changed it too. Unless it is left out, or by force, the whole rewind is refused.
 */
conflict: boolean, 
/**
 * From what is there now to what is restored; null for binary files, and past the first 100.
 */
diff: FileDiff | null, };

export type Retry = { 
/**
 * The attempt that is about to be made, from 2.
 */
attempt: number, max_attempts: number, at: number, reason: string, };

/**
 * Refused whole if a file has changed since it was shown, and while the session runs.
 * The reply names the revert for `changes.undo`.
 */
export type RevertChanges = { session: string, scope: ChangeScope, files: Array<RevertedFile>, };

export type RevertedFile = { file: ShownFile, 
/**
 * Counting from 0; null for all of the file, with its name and mode.
 */
hunks: Array<number> | null, };

export type Review = { ruling: Ruling, reason: string, usage: Usage, cost: number | null, duration_ms: number, };

/**
 * Who is asked first under the `reviewed` trust level.
 */
export type Reviewer = { "model": string } | { "jev": { url: string, key: KeySource, } };

/**
 * Moves the conversation, the files or both back. What it leaves behind stays in the log.
 */
export type Rewind = { 
/**
 * The conversation goes on from this entry; null when only files were restored.
 */
head: number | null, 
/**
 * Null when no file was restored.
 */
files: Checkpoint | null, 
/**
 * It took back an earlier rewind.
 */
undo: boolean, };

export type RewindPreview = { 
/**
 * The message that is gone back before, for the composer; null for an undo.
 */
message: UserMessage | null, 
/**
 * How many of the user's messages leave the conversation.
 */
turns: number, files: Array<RestoredFile>, 
/**
 * Ignored folders, large files and the like that commands may have changed. They stay as they are.
 */
uncovered: Array<string>, 
/**
 * Set when git's HEAD is not where it was. Files are then restored only by force.
 */
head_moved: HeadMove | null, 
/**
 * How many of the checkpoints are no longer stored. Files are then restored only by force.
 */
expired: number, };

export type RewindScope = "both" | "files" | "conversation";

/**
 * Refused while the session runs.
 */
export type RewindSession = { session: string, 
/**
 * Goes back to just before this message; null undoes the last rewind, whatever `scope` says.
 */
before: MessageRef | null, scope: RewindScope, 
/**
 * Paths from the preview that stay as they are.
 */
leave_out: Array<string>, 
/**
 * Despite conflicts, a moved HEAD or expired checkpoints. That too can be undone.
 */
force: boolean, };

export type Rule = { kind: RuleKind, 
/**
 * Such as `shell(git status)`, `shell(uv sync):network`, `read(GLOB)`, `edit(GLOB)`, `web_fetch(HOST)`, or a tool's
 * name.
 */
pattern: string, };

export type RuleKind = "allow" | "deny";

export type RuleRef = { id: number, };

export type Ruling = "allow" | "ask" | "deny";

/**
 * Starts a run and returns once its message is stored; events tell the rest. A message withdraws the session's
 * questions. Without one the run carries on from where the last ended. A live session takes messages by `queue.add`.
 */
export type RunSession = { target: RunTarget, message?: UserMessage, setup?: SetupChange, 
/**
 * `wait` unless given.
 */
on_approval?: OnApproval, max_steps?: number, 
/**
 * In US dollars.
 */
max_cost?: number, };

export type RunSummary = { outcome: Outcome, error: TillerError | null, steps: number, usage: Usage, cost: number | null, duration_ms: number, };

export type RunTarget = { "workspace": string } | { "session": string };

export type SandboxStatus = { 
/**
 * Why commands cannot be sandboxed here, and so ask; null when they can.
 */
unavailable: TillerError | null, };

export type SaveDraft = { owner: string, draft: UserMessage, };

export type SaveModel = { name: string, draft: ModelDraft, make_default: boolean, 
/**
 * Test first, and save nothing if the test fails.
 */
verify: boolean, };

export type SavedModel = { name: string, default: boolean, 
/**
 * Defined by `TILLER_*` variables, so it cannot be edited or removed.
 */
from_environment: boolean, key: KeySource, protocol: Protocol, base_url: string, model: string, 
/**
 * In tokens. When absent it is looked up by the model's name.
 */
context_window?: number, max_output?: number, tool_calls: ToolCalls, edit_format: EditFormat, vision: boolean, effort?: Effort, temperature?: number, 
/**
 * Extra request headers. `{key}` in a value stands for the profile's key.
 */
headers?: { [key in string]: string }, 
/**
 * Extra fields, merged into each request's body.
 */
body?: { [key in string]: JsonValue }, 
/**
 * When absent it is looked up by the model's name.
 */
price?: Price, };

export type SavedRule = { id: number, 
/**
 * Null for a rule that holds in every workspace.
 */
workspace: string | null, kind: RuleKind, 
/**
 * Such as `shell(git status)`, `shell(uv sync):network`, `read(GLOB)`, `edit(GLOB)`, `web_fetch(HOST)`, or a tool's
 * name.
 */
pattern: string, };

export type SearchService = "searxng" | "brave" | "exa";

/**
 * Finds the sessions, archived ones too, with a message or a title that holds all of the words. Newest first.
 */
export type SearchSessions = { text: string, workspace?: string, 
/**
 * 50 unless given.
 */
limit?: number, };

export type Session = { id: string, workspace: string, title: string, status: SessionStatus, created_at: number, updated_at: number, archived: boolean, queue: Array<QueuedMessage>, 
/**
 * The entry of the last rewind, until the user writes again or undoes it.
 */
undoable_rewind: number | null, plan: Array<PlanItem>, steps: number, usage: Usage, 
/**
 * In US dollars, of the steps whose price is known; null when none is.
 */
cost: number | null, 
/**
 * The size of the prompt after the last step.
 */
context_tokens: number, context_window: number, 
/**
 * A profile's name.
 */
model: string, trust: Trust, 
/**
 * Null follows the profile.
 */
effort: Effort | null, mode: Mode, 
/**
 * Further folders that count as the workspace.
 */
folders: Array<string>, 
/**
 * They hold beside the saved rules.
 */
rules: Array<Rule>, };

/**
 * A session that a search found.
 */
export type SessionMatch = { 
/**
 * The text around the newest match.
 */
excerpt: string, id: string, workspace: string, title: string, status: SessionStatus, created_at: number, updated_at: number, archived: boolean, queue: Array<QueuedMessage>, 
/**
 * The entry of the last rewind, until the user writes again or undoes it.
 */
undoable_rewind: number | null, plan: Array<PlanItem>, steps: number, usage: Usage, 
/**
 * In US dollars, of the steps whose price is known; null when none is.
 */
cost: number | null, 
/**
 * The size of the prompt after the last step.
 */
context_tokens: number, context_window: number, 
/**
 * A profile's name.
 */
model: string, trust: Trust, 
/**
 * Null follows the profile.
 */
effort: Effort | null, mode: Mode, 
/**
 * Further folders that count as the workspace.
 */
folders: Array<string>, 
/**
 * They hold beside the saved rules.
 */
rules: Array<Rule>, };

export type SessionRef = { session: string, };

export type SessionStatus = "running" | "waiting" | "completed" | "failed" | "paused" | "stopped" | "interrupted";

/**
 * All that a client needs to draw a session, and to follow its events from there on.
 */
export type SessionView = { 
/**
 * Events up to this number are already reflected.
 */
event_seq: number, session: Session, 
/**
 * The newest page. Earlier ones exist if the first `seq` is above 1.
 */
records: Array<LogRecord>, approvals: Array<Approval>, live: Live, jobs: Array<Job>, 
/**
 * Another process is running it. It can be followed, sent to, answered and stopped, but its jobs are out of reach.
 */
held_elsewhere: boolean, };

/**
 * The reviewer is tested first, and kept only if it answers.
 */
export type SetReviewer = "none" | { "model": string } | { "jev": { url: string, key: KeyInput, } };

export type SetSetting = { 
/**
 * A field of `Settings`, other than `web_search` and `reviewer`.
 */
key: string, 
/**
 * As a person types it; null restores the default.
 */
value: string | null, };

export type SetWebSearch = { 
/**
 * Null turns web search off.
 */
service: SearchService | null, url: string | null, key: KeyInput, };

/**
 * The effective values of `config.toml`, less the model profiles.
 */
export type Settings = { default_model: string | null, default_trust: Trust, max_steps: number, model_idle_timeout_seconds: number, theme: Theme, language: Language, 
/**
 * The cap on all checkpoints together.
 */
checkpoint_megabytes: number, 
/**
 * The name or path of the program that opens files; null looks for a well-known one.
 */
editor: string | null, web_search: WebSearch | null, reviewer: Reviewer | null, };

/**
 * What a user chooses per session.
 */
export type Setup = { 
/**
 * A profile's name.
 */
model: string, trust: Trust, 
/**
 * Null follows the profile.
 */
effort: Effort | null, mode: Mode, 
/**
 * Further folders that count as the workspace.
 */
folders: Array<string>, 
/**
 * They hold beside the saved rules.
 */
rules: Array<Rule>, };

/**
 * Absent fields stay as they are, or take the defaults in a new session.
 */
export type SetupChange = { model?: string, trust?: Trust, effort?: EffortChoice, mode?: Mode, 
/**
 * All of them, in place of those before.
 */
folders?: Array<string>, 
/**
 * All of them, in place of those before.
 */
rules?: Array<Rule>, };

/**
 * A changed file, as it was shown.
 */
export type ShownFile = { 
/**
 * Relative to the workspace, with `/`; absolute when outside it.
 */
path: string, moved_from: string | null, 
/**
 * Differs as soon as either side does.
 */
version: string, };

export type StopReason = "end" | "length" | "interrupted";

export type SyntaxError = { line: number, message: string, };

export type Theme = "system" | "light" | "dark";

/**
 * What went wrong and what to do next. Clients translate and branch by `code`.
 */
export type TillerError = { code: ErrorCode, message: string, hint: string, };

export type TitledHunk = { 
/**
 * The nearest line above that starts a definition, or empty.
 */
title: string, 
/**
 * Line endings differ too, which the lines do not show.
 */
endings_differ: boolean, old_start: number, new_start: number, 
/**
 * Each starts with ` `, `-` or `+`, and has no line ending.
 */
lines: Array<string>, };

export type ToolCalls = "native" | "json";

export type Trust = "read_only" | "ask" | "workspace_auto" | "reviewed" | "full";

export type UndoRevert = { session: string, revert: string, };

/**
 * Token counts. `input` is the whole prompt, of which `cached` were read from a cache and `cache_write` put in one.
 */
export type Usage = { input: number, cached: number, cache_write: number, output: number, };

export type UserMessage = { text: string, attachments: Array<Attachment>, };

export type WebSearch = { service: SearchService, 
/**
 * In place of the service's own address.
 */
url?: string, key: KeySource, };

/**
 * A folder that the user has worked in.
 */
export type Workspace = { 
/**
 * Absolute, with links resolved.
 */
path: string, name: string, branch: string | null, exists: boolean, opened_at: number, };
