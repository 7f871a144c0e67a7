import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Redirect, Route, Switch } from "wouter";
import { AdminPage } from "./admin/AdminPage";
import { TokensPage } from "./admin/TokensPage";
import { api, bodyOf, setCsrfToken } from "./api/client";
import { SetPassword } from "./auth/SetPassword";
import { SignIn } from "./auth/SignIn";
import { Browser } from "./files/Browser";
import { ObjectPage } from "./objects/ObjectPage";
import { RunPage } from "./runs/RunPage";
import { RunsPage } from "./runs/RunsPage";
import { Shell } from "./Shell";
import { Session } from "./session";
import { Loaded } from "./ui/Loaded";
import { NotFound } from "./ui/Page";
import { WizardPage } from "./wizard/WizardPage";

// The server must know the first part of each path: see IsPage in src/server/web_app.cc.
function Pages(): ReactNode {
  return (
    <Switch>
      <Route path="/">
        <Redirect to="/files" replace />
      </Route>
      <Route path="/files" component={Browser} />
      <Route path="/objects/:id/:tab?">
        {({ id, tab }) => <ObjectPage key={id} id={Number(id)} tab={tab} />}
      </Route>
      <Route path="/export/:id">
        {({ id }) => <WizardPage key={id} id={id === "new" ? undefined : Number(id)} />}
      </Route>
      <Route path="/runs" component={RunsPage} />
      <Route path="/runs/:id">{({ id }) => <RunPage key={id} id={Number(id)} />}</Route>
      <Route path="/admin/:tab?">{({ tab }) => <AdminPage tab={tab} />}</Route>
      <Route path="/tokens" component={TokensPage} />
      <Route component={NotFound} />
    </Switch>
  );
}

function SignedIn(): ReactNode {
  const session = useQuery({
    queryKey: ["session"],
    queryFn: async () => {
      const status = await bodyOf(api.GET("/api/v1/status"));
      const user = status.has_session ? await bodyOf(api.GET("/api/v1/session")) : null;
      setCsrfToken(user?.csrf_token ?? "");
      return { user, needsAdmin: status.needs_admin };
    },
  });
  return (
    <Loaded query={session}>
      {({ user, needsAdmin }) =>
        user === null ? (
          <SignIn needsAdmin={needsAdmin} />
        ) : (
          <Session value={user}>
            <Shell>
              <Pages />
            </Shell>
          </Session>
        )
      }
    </Loaded>
  );
}

export function App(): ReactNode {
  return (
    <Switch>
      <Route path="/password/:secret">{({ secret }) => <SetPassword secret={secret} />}</Route>
      <Route component={SignedIn} />
    </Switch>
  );
}
