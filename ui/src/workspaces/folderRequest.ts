// A request for a folder, which the page's own picker answers where the system's would show the wrong machine.
import { create } from "zustand";

export type FolderRequest = { title: string; answer: (path: string | null) => void };

export const useFolderRequest = create<{ request: FolderRequest | null }>(() => ({ request: null }));

export function askForFolder(title: string): Promise<string | null> {
  useFolderRequest.getState().request?.answer(null);
  return new Promise((resolve) => {
    const answer = (path: string | null) => {
      useFolderRequest.setState({ request: null });
      resolve(path);
    };
    useFolderRequest.setState({ request: { title, answer } });
  });
}
