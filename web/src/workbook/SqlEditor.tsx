import { PostgreSQL, sql } from "@codemirror/lang-sql";
import { Input, useComputedColorScheme } from "@mantine/core";
import CodeMirror, { EditorView, keymap, Prec } from "@uiw/react-codemirror";
import { type ReactNode, useMemo } from "react";
import { styleNonce } from "../theme";

const frame = EditorView.theme({
  "&": { backgroundColor: "var(--mantine-color-body)" },
  ".cm-content": { fontFamily: "var(--mantine-font-family-monospace)", minHeight: "7.5rem" },
  ".cm-gutters": {
    backgroundColor: "var(--wharf-canvas)",
    color: "var(--mantine-color-dimmed)",
    border: "none",
  },
});

/** Left to itself, Chromium would carry the selection's colours over as a style, against the policy. */
const typingOverSelection = EditorView.domEventHandlers({
  beforeinput(event, view) {
    // The editor may not have heard of the browser's selection yet.
    const selection = getSelection();
    const range = selection?.rangeCount ? selection.getRangeAt(0) : undefined;
    if (event.inputType !== "insertText" || !range || range.collapsed || view.state.readOnly)
      return false;
    const from = view.posAtDOM(range.startContainer, range.startOffset);
    const to = view.posAtDOM(range.endContainer, range.endOffset);
    const insert = view.state.toText(event.data ?? "");
    view.dispatch({
      changes: { from, to, insert },
      selection: { anchor: from + insert.length },
      userEvent: "input.type",
    });
    return true;
  },
});

type Props = {
  value: string;
  onChange: (text: string) => void;
  /** For completion: the columns of each sheet, as far as they are known. */
  tables: Record<string, string[]>;
  error?: string;
  isReadOnly: boolean;
};

export default function SqlEditor({
  value,
  onChange,
  tables,
  error,
  isReadOnly,
}: Props): ReactNode {
  const known = JSON.stringify(tables);
  const extensions = useMemo(
    () => [
      sql({ dialect: PostgreSQL, schema: JSON.parse(known) }),
      EditorView.cspNonce.of(styleNonce),
      EditorView.contentAttributes.of({ "aria-label": "SQL" }),
      EditorView.lineWrapping,
      typingOverSelection,
      Prec.highest(frame),
      // The page has this key for its preview.
      Prec.highest(keymap.of([{ key: "Mod-Enter", run: () => true }])),
    ],
    [known],
  );
  return (
    <Input.Wrapper
      label="SQL"
      labelElement="div"
      description="One SELECT over the other sheets, in the SQL of DuckDB. Ctrl+Enter previews it."
      error={error}
      errorProps={{ style: { whiteSpace: "pre-wrap" } }}
    >
      <CodeMirror
        className="sql"
        value={value}
        onChange={onChange}
        extensions={extensions}
        theme={useComputedColorScheme()}
        readOnly={isReadOnly}
        indentWithTab={false}
        basicSetup={{
          foldGutter: false,
          highlightActiveLine: false,
          highlightActiveLineGutter: false,
        }}
      />
    </Input.Wrapper>
  );
}
