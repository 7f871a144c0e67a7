import { type CSSVariablesResolver, createTheme } from "@mantine/core";

/** What the page's policy asks of each style that a library adds. */
export const styleNonce =
  document.querySelector<HTMLMetaElement>("meta[property=csp-nonce]")?.nonce ?? "";

const belowField = {
  defaultProps: { inputWrapperOrder: ["label", "input", "error", "description"] },
};

export const theme = createTheme({
  fontFamily: "'Inter Variable', system-ui, sans-serif",
  primaryColor: "sea",
  primaryShade: { light: 8, dark: 7 },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  colors: {
    sea: [
      "#e8f7fb",
      "#d2edf4",
      "#a6dbe9",
      "#77c7dc",
      "#55b7d2",
      "#2fa0c0",
      "#178bab",
      "#0e7792",
      "#0b6b84",
      "#07536a",
    ],
    dark: [
      "#dfe5ea",
      "#bcc6cf",
      "#9ba8b4",
      "#6f7d8a",
      "#39444f",
      "#2c353e",
      "#212931",
      "#181f26",
      "#12181e",
      "#0c1116",
    ],
  },
  headings: {
    fontWeight: "620",
    sizes: {
      h1: { fontSize: "1.5rem" },
      h2: { fontSize: "1.125rem" },
      h3: { fontSize: "0.95rem" },
    },
  },
  components: {
    InputWrapper: {
      ...belowField,
      styles: { description: { marginTop: 5 }, error: { marginTop: 5 } },
    },
    Modal: {
      defaultProps: { closeButtonProps: { "aria-label": "Close" }, padding: "lg" },
      styles: { title: { fontWeight: 620 } },
    },
    Paper: { defaultProps: { withBorder: true } },
    Table: { defaultProps: { verticalSpacing: "xs", horizontalSpacing: "md" } },
  },
});

/** Secondary text and signals, with a contrast of 4.5 to 1. */
export const colours: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#56626e",
    "--mantine-color-placeholder": "#68737e",
    "--mantine-color-error": "#b42318",
    "--mantine-color-red-filled": "#b42318",
    "--mantine-color-red-filled-hover": "#912018",
    "--mantine-color-red-light-color": "#a11d13",
    "--mantine-color-green-light-color": "#14622c",
    "--mantine-color-yellow-light-color": "#7a4a00",
    "--wharf-canvas": "#f6f8fa",
    "--wharf-line": "#e2e7ec",
  },
  dark: {
    "--mantine-color-dimmed": "#9ba8b4",
    "--mantine-color-placeholder": "#8e9ba7",
    "--mantine-color-error": "#ff9b91",
    "--mantine-color-red-filled": "#c0352b",
    "--wharf-canvas": "#12181e",
    "--wharf-line": "#2c353e",
  },
});
