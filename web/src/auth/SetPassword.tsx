import { Button, PasswordInput, Text, TextInput } from "@mantine/core";
import { useInputState } from "@mantine/hooks";
import { useMutation, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { Link, useLocation } from "wouter";
import { costly } from "../api/cache";
import { api, bodyOf } from "../api/client";
import { Waiting } from "../ui/Loaded";
import { fieldError, Problem } from "../ui/Problem";
import { Door } from "./Door";
import { signIn } from "./SignIn";

export function SetPassword({ secret }: { secret: string }): ReactNode {
  const [, navigate] = useLocation();
  const [typedName, setName] = useInputState("");
  const [password, setPassword] = useInputState("");
  const link = useQuery({
    ...costly,
    queryKey: ["password", secret],
    queryFn: () => bodyOf(api.GET("/api/v1/password/{secret}", { params: { path: { secret } } })),
  });
  const isSetUp = link.data?.name === null;
  const name = link.data?.name ?? typedName;
  const { mutate, error, isPending } = useMutation({
    mutationFn: async () => {
      await api.POST("/api/v1/password", { body: { secret, name, password } });
      await signIn(name, password);
      navigate("/files", { replace: true });
    },
  });
  if (link.isPending) return <Waiting />;
  if (link.error) {
    return (
      <Door title="This link has ended">
        <Problem error={link.error} />
        <Button component={Link} href="/">
          Go to sign-in
        </Button>
      </Door>
    );
  }
  const nameError = fieldError(error, /be a name|already exists/);
  return (
    <Door title={isSetUp ? "Welcome to Wharf" : "Choose a password"} onSubmit={mutate}>
      {isSetUp && (
        <Text size="sm">Create the first admin. You can add your colleagues afterwards.</Text>
      )}
      <TextInput
        label="Name"
        autoComplete="username"
        required
        withAsterisk={false}
        readOnly={!isSetUp}
        autoFocus={isSetUp}
        value={name}
        onChange={setName}
        error={nameError}
      />
      <PasswordInput
        label="Password"
        description="At least 8 characters."
        autoComplete="new-password"
        required
        withAsterisk={false}
        value={password}
        onChange={setPassword}
        error={nameError ? undefined : fieldError(error)}
      />
      <Button type="submit" loading={isPending}>
        {isSetUp ? "Create the admin" : "Save and sign in"}
      </Button>
    </Door>
  );
}
