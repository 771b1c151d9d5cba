// English for each error: what went wrong, and the next step.
import type { ErrorCode } from "../../generated/protocol";

export const errors: Record<ErrorCode, { headline: string; next: string }> = {
  invalid_input: {
    headline: "That value cannot be used",
    next: "Correct it and try again.",
  },
  invalid_config: {
    headline: "The settings cannot be read",
    next: "Correct config.toml or the TILLER_* variable named above, then retry.",
  },
  no_model: {
    headline: "No model is connected",
    next: "Connect one, then send again. What you typed is kept.",
  },
  unknown_model: {
    headline: "That model profile does not exist",
    next: "Choose another model, or add it in Settings.",
  },
  unknown_session: {
    headline: "That session does not exist",
    next: "Choose another in the sidebar, or start a new one.",
  },
  unknown_approval: {
    headline: "That request is no longer waiting",
    next: "Refresh the session to see where it stands.",
  },
  unknown_job: {
    headline: "That job is gone",
    next: "Jobs end when Tiller closes. Ask the agent to start it again.",
  },
  folder_missing: {
    headline: "The folder cannot be found",
    next: "Put it back, or open it from where it is now.",
  },
  name_taken: {
    headline: "That name is taken",
    next: "Choose another name, or edit the profile that has it.",
  },
  key_missing: {
    headline: "The key is missing",
    next: "Enter the key again, or set its variable and restart Tiller.",
  },
  keychain_unavailable: {
    headline: "The system keychain is not available",
    next: "Unlock it and try again, or name an environment variable that holds the key.",
  },
  key_refused: {
    headline: "The server refused the key",
    next: "Check that the key is whole, current and meant for this address.",
  },
  quota_exhausted: {
    headline: "The account has no quota left",
    next: "Add credit with the provider, or choose another model.",
  },
  model_unreachable: {
    headline: "The address cannot be reached",
    next: "Check the address, your network and proxy, and that the server is running.",
  },
  model_unavailable: {
    headline: "The server stayed busy or silent",
    next: "Wait a little and retry, or choose another model.",
  },
  model_not_found: {
    headline: "The server does not know this model",
    next: "Check the model's name, the address and the protocol.",
  },
  model_refused: {
    headline: "The request was refused",
    next: "Reword the message, check the profile's settings, or choose another model.",
  },
  model_unintelligible: {
    headline: "The server's answer cannot be understood",
    next: "Check that the protocol is the one that this address speaks.",
  },
  model_test_failed: {
    headline: "The model did not pass the test",
    next: "Try another model. For one without tool calls, choose JSON actions under Advanced in Settings.",
  },
  context_overflow: {
    headline: "The conversation no longer fits the model",
    next: "Compact it in the Context tab, choose a larger model, or start a new session.",
  },
  message_too_large: {
    headline: "The message is too large for this model",
    next: "Shorten it or remove attachments. The agent can read files in the workspace itself.",
  },
  invalid_attachment: {
    headline: "That file cannot be attached",
    next: "Attach a PNG, JPEG, GIF or WebP image, or a text file, of at most 32 MB.",
  },
  step_limit: {
    headline: "The run reached its step limit",
    next: "Retry to let it go on, or raise the limit in Settings.",
  },
  cost_limit: {
    headline: "The run reached its cost limit",
    next: "Retry to let it go on without that limit.",
  },
  repeated_failure: {
    headline: "The model kept repeating a failing call",
    next: "Tell it what to do differently, or choose another model.",
  },
  session_busy: {
    headline: "The session is already running",
    next: "Wait for the run to end, or stop it first.",
  },
  nothing_to_do: {
    headline: "There is nothing to do",
    next: "Send a message to give the agent more work.",
  },
  already_answered: {
    headline: "That request was already answered",
    next: "The first answer stands. Send a message to change course.",
  },
  already_sent: {
    headline: "That message has already left the queue",
    next: "Send another message to change course.",
  },
  invalid_rule: {
    headline: "That rule cannot be used",
    next: "Write it like shell(git status), read(docs/**) or web_fetch(example.com).",
  },
  no_reviewer: {
    headline: "No reviewer is set",
    next: "Choose one in Settings, or use another trust level.",
  },
  reviewer_failed: {
    headline: "The reviewer gave no usable verdict",
    next: "Check its address and key, or choose another reviewer.",
  },
  sandbox_unavailable: {
    headline: "The sandbox is not available",
    next: "Commands ask first until it is. Run “tiller doctor” for the remedy.",
  },
  rewind_refused: {
    headline: "Nothing was rewound",
    next: "Leave out the files in conflict, or choose to restore anyway.",
  },
  change_refused: {
    headline: "Nothing was touched",
    next: "Look at the changes as they are now, then try again.",
  },
  no_repository: {
    headline: "This folder is not in a git repository",
    next: "Choose the last turn or the whole session, which need none.",
  },
  git_failed: {
    headline: "Git did not succeed",
    next: "Fix what it names, then try again.",
  },
  no_editor: {
    headline: "No editor could be opened",
    next: "Name yours with “tiller config set editor PROGRAM”.",
  },
  invalid_import: {
    headline: "That file cannot be imported",
    next: "Choose a session that Tiller exported as JSON.",
  },
  storage: {
    headline: "Tiller cannot read or write its data",
    next: "Check the free space and the permissions of Tiller's home folder, then retry.",
  },
  store_too_new: {
    headline: "The data was written by a newer Tiller",
    next: "Update Tiller. The data has not been changed.",
  },
  no_display: {
    headline: "There is no display",
    next: "Start Tiller on a desktop, or use “tiller run” in a terminal.",
  },
  desktop_missing: {
    headline: "The desktop app is not installed",
    next: "Install tiller-desktop beside the tiller command.",
  },
  internal: {
    headline: "Something went wrong in Tiller",
    next: "Try again. If it keeps happening, restart Tiller and report the message above.",
  },
};
