# shellcheck shell=sh
# Read by the plugin's SessionStart hook when it finds no hookctl: tells the user, once.

told=${CLAUDE_PLUGIN_DATA:+$CLAUDE_PLUGIN_DATA/told-missing}
[ -e "$told" ] && exit 0
if [ -n "$told" ]; then
    { command -p mkdir -p "$CLAUDE_PLUGIN_DATA" && true >"$told"; } 2>/dev/null
fi

folder=$(printf %s "$CLAUDE_PLUGIN_ROOT" | command -p sed 's/[\\"]/\\&/g')
printf '{"systemMessage": "%s %s"}\n' \
    "hookctl: the plugin is on, but the hookctl program is missing, so nothing is recorded." \
    "To get it, run: cargo install --locked --path \\\"$folder\\\""
exit 0
