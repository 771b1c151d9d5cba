// Applies the last theme before the first paint. The CSP forbids an inline script, and a module would run too late.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
