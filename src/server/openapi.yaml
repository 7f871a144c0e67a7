# The server routes requests by this file, and refuses query parameters that it does not list.
openapi: 3.1.0
info:
  title: Wharf
  version: "1"
  description: >
    Workbooks, export jobs and their runs. An object that the caller may not view is 404, and a right
    that is lacking 403. Times are ISO 8601, in UTC.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{bearer: []}, {token: []}, {session: []}]
paths:
  /healthz:
    get:
      operationId: getHealth
      summary: Whether the server is up, and can read its catalog
      security: []
      responses:
        "200":
          description: It is
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status]
                properties:
                  status: {const: ok}
        default: {$ref: "#/components/responses/Error"}
  /metrics:
    get:
      operationId: getMetrics
      summary: Figures for Prometheus. Needs the right to view the top folder.
      responses:
        "200":
          description: In the text format
          content: {"text/plain": {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This file
      security: []
      responses:
        "200":
          description: The description
          content: {"application/yaml": {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects:
    get:
      operationId: listObjects
      summary: The objects that the caller may view, by path
      parameters:
        - name: folder
          in: query
          description: Only what is directly in this folder.
          schema: {type: string}
        - $ref: "#/components/parameters/under"
        - name: kind
          in: query
          description: Only this kind.
          schema: {$ref: "#/components/schemas/Kind"}
        - name: search
          in: query
          description: A part of the name.
          schema: {type: string}
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Object"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createObject
      summary: Create an object, with the folders above it. With `run`, run it then.
      parameters:
        - $ref: "#/components/parameters/wait"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [kind, path]
              properties:
                kind: {$ref: "#/components/schemas/Kind"}
                path: {type: string}
                definition: {$ref: "#/components/schemas/Definition"}
                run: {type: boolean}
      responses:
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Object"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}:
    get:
      operationId: getObject
      summary: An object with its definition
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The object
          content: {application/json: {schema: {$ref: "#/components/schemas/Object"}}}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: updateObject
      summary: Replace a definition, and become its owner. A `version` must be the current one.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [definition]
              properties:
                definition: {$ref: "#/components/schemas/Definition"}
                version: {type: integer}
                run: {type: boolean}
      responses:
        "200":
          description: Saved
          content: {application/json: {schema: {$ref: "#/components/schemas/Object"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteObject
      summary: Remove an object that nothing uses, with its results and runs
      parameters:
        - $ref: "#/components/parameters/id"
        - name: recursive
          in: query
          description: A folder with all that is in it.
          schema: {type: boolean}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/move:
    post:
      operationId: moveObject
      summary: Rename or move an object
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [path]
              properties:
                path: {type: string}
      responses:
        "200":
          description: Moved
          content: {application/json: {schema: {$ref: "#/components/schemas/Object"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/runs:
    post:
      operationId: startRun
      summary: Queue a run. `reset` and `assume` need the right to edit.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                reset: {type: boolean}
                assume: {enum: [arrived, lost]}
      responses:
        "201":
          description: The run, which may be one that was waiting already
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/dry-run:
    post:
      operationId: rehearseJob
      summary: The plan and counts of a job. Changes nothing.
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The report, also of a dry run that failed
          content: {application/json: {schema: {$ref: "#/components/schemas/Report"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/test:
    post:
      operationId: testConnection
      summary: Sign in to a connection
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: How it went
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status]
                properties:
                  status: {enum: [ok, failed]}
                  error: {$ref: "#/components/schemas/Error"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/results:
    get:
      operationId: listResults
      summary: What a workbook, import or upload has stored
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: Its results, latest first
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [results, incremental_sheets]
                properties:
                  results: {type: array, items: {$ref: "#/components/schemas/Result"}}
                  incremental_sheets: {type: array, items: {$ref: "#/components/schemas/Sheet"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/rows:
    get:
      operationId: getRows
      summary: A page of a stored sheet
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/sheet"
        - $ref: "#/components/parameters/run"
        - name: offset
          in: query
          description: Rows to pass over.
          schema: {type: integer}
        - $ref: "#/components/parameters/rowLimit"
      responses:
        "200":
          description: The page
          content: {application/json: {schema: {$ref: "#/components/schemas/Rows"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/preview:
    get:
      operationId: previewObject
      summary: The first rows of a sheet or link, made now from a sample of its sources
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/sheet"
        - $ref: "#/components/parameters/rowLimit"
      responses:
        "200":
          description: The rows
          content: {application/json: {schema: {$ref: "#/components/schemas/Rows"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/download:
    get:
      operationId: download
      summary: A stored sheet as a file. Above the limit of rows it is 409, with the code `limit`.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/sheet"
        - $ref: "#/components/parameters/run"
        - name: format
          in: query
          description: The kind of file.
          schema: {enum: [csv, zip, tdsx, xlsx, parquet, json], default: csv}
        - name: first
          in: query
          description: Above the limit, take the first rows.
          schema: {type: boolean}
        - name: date_pattern
          in: query
          description: For CSV.
          schema: {type: string, default: "yyyy-MM-dd hh:mm:ss a"}
        - name: time_zone
          in: query
          description: In which CSV shows instants.
          schema: {type: string, default: UTC}
        - name: separator
          in: query
          description: For CSV. By default a comma, or with a decimal comma a semicolon.
          schema: {type: string}
        - name: decimal_mark
          in: query
          description: For CSV.
          schema: {enum: [".", ","]}
      responses:
        "200":
          description: The file. A failure midway cuts the connection.
          content:
            text/csv: {}
            application/zip: {}
            application/octet-stream: {}
            application/vnd.openxmlformats-officedocument.spreadsheetml.sheet: {}
            application/vnd.apache.parquet: {}
            application/json: {}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/objects/{id}/feeds:
    get:
      operationId: listFeeds
      summary: The integration links of an object
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200":
          description: The links, without their URLs
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Feed"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createFeed
      summary: Make an integration link, which works with the caller's rights
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                sheet: {type: string}
      responses:
        "201":
          description: Its URL, shown only now
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [id, url]
                properties:
                  id: {type: integer}
                  url: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/feeds/{id}:
    delete:
      operationId: deleteFeed
      summary: Revoke an integration link
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /feeds/{secret}:
    get:
      operationId: getFeed
      summary: All of the latest result of a sheet, with plain values
      security: []
      parameters:
        - $ref: "#/components/parameters/secret"
        - name: format
          in: query
          description: The kind of file.
          schema: {enum: [csv, json, parquet], default: csv}
      responses:
        "200":
          description: The file
          content:
            text/csv: {}
            application/json: {}
            application/vnd.apache.parquet: {}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/uploads:
    post:
      operationId: uploadFile
      summary: Store the body as a file upload, or replace its file, and queue a run that reads it
      parameters:
        - name: path
          in: query
          required: true
          description: Of the upload.
          schema: {type: string}
        - name: name
          in: query
          description: Of the file, whose ending may show its format. By default that of the upload.
          schema: {type: string}
        - $ref: "#/components/parameters/wait"
      requestBody:
        content: {"application/octet-stream": {}}
      responses:
        "200":
          description: Replaced
          content: {application/json: {schema: {$ref: "#/components/schemas/Object"}}}
        "201":
          description: Created
          content: {application/json: {schema: {$ref: "#/components/schemas/Object"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/previews:
    post:
      operationId: previewDraft
      summary: Preview a sheet of a workbook that is not saved
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [path, definition, sheet]
              properties:
                path: {type: string}
                definition: {$ref: "#/components/schemas/Definition"}
                sheet: {type: string}
                limit: {type: integer}
      responses:
        "200":
          description: The rows
          content: {application/json: {schema: {$ref: "#/components/schemas/Rows"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/dry-runs:
    post:
      operationId: rehearseDraft
      summary: The plan and counts of a job that is not saved. Changes nothing.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [path, definition]
              properties:
                path: {type: string}
                definition: {$ref: "#/components/schemas/Definition"}
      responses:
        "200":
          description: Its report
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Report"
        default: {$ref: "#/components/responses/Error"}
  /api/v1/mapping-checks:
    post:
      operationId: checkMapping
      summary: The values among a job's first rows that do not fit its target
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [path, definition]
              properties:
                path: {type: string}
                definition: {$ref: "#/components/schemas/Definition"}
                limit: {type: integer}
      responses:
        "200":
          description: Those that only the server would refuse are not among them
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/InvalidCell"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/apply:
    post:
      operationId: apply
      summary: Create or replace what a YAML file defines, all or none
      parameters:
        - name: dry_run
          in: query
          description: Only check it.
          schema: {type: boolean}
      requestBody:
        content: {"application/yaml": {}}
      responses:
        "200":
          description: What became of each
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Change"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/dump:
    get:
      operationId: dump
      summary: The definitions as YAML, without secrets
      parameters:
        - $ref: "#/components/parameters/under"
      responses:
        "200":
          description: The file
          content: {"application/yaml": {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/options:
    get:
      operationId: listOptions
      summary: The options of an export, which are fields of a job
      responses:
        "200":
          description: In the order of the help
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Option"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/schedule:
    get:
      operationId: listScheduleTimes
      summary: When a cron expression is next due
      parameters:
        - name: cron
          in: query
          required: true
          description: Five fields.
          schema: {type: string}
        - name: zone
          in: query
          description: An IANA name.
          schema: {type: string, default: UTC}
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: The times
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {type: string}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs:
    get:
      operationId: listRuns
      summary: The runs that the caller may view, latest first
      parameters:
        - name: search
          in: query
          description: A part of the object's path, or of the name of a command.
          schema: {type: string}
        - name: tag
          in: query
          description: One of the object's tags.
          schema: {type: string}
        - name: object
          in: query
          description: Only those of this object.
          schema: {type: integer}
        - name: status
          in: query
          description: Only those with this status.
          schema: {$ref: "#/components/schemas/Status"}
        - $ref: "#/components/parameters/after"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Run"}}
                  next: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/{id}:
    get:
      operationId: getRun
      summary: A run, with its progress or its report
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
      responses:
        "200":
          description: The run
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/{id}/cancel:
    post:
      operationId: cancelRun
      summary: Ask a run to stop and roll back
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/wait"
      responses:
        "200":
          description: The run
          content: {application/json: {schema: {$ref: "#/components/schemas/Run"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/{id}/log:
    get:
      operationId: getLog
      summary: The log so far
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: A line for each event
          content: {"text/plain": {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/runs/{id}/rejects:
    get:
      operationId: getRejects
      summary: The invalid rows. Needs the right to download.
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/offset"
      responses:
        "200":
          description: JSON Lines
          content: {"application/jsonl": {}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/session:
    post:
      operationId: signIn
      summary: Start a session, whose cookie lasts 12 hours
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name, password]
              properties:
                name: {type: string}
                password: {type: string}
      responses:
        "200":
          description: Signed in
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: getSession
      summary: Who the caller is
      responses:
        "200":
          description: The user
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: signOut
      summary: End the session
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/password:
    post:
      operationId: setPassword
      summary: Redeem the secret at the end of a password link. The set-up link needs a `name`.
      security: []
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [secret, password]
              properties:
                secret: {type: string}
                password: {type: string, minLength: 8}
                name: {type: string}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/password/{secret}:
    get:
      operationId: getPasswordLink
      summary: Whose password a link sets
      security: []
      parameters:
        - $ref: "#/components/parameters/secret"
      responses:
        "200":
          description: The name is null for the set-up link
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [name]
                properties:
                  name: {type: [string, "null"]}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/status:
    get:
      operationId: getStatus
      summary: What a browser needs to know before it signs in
      security: []
      responses:
        "200":
          description: The status
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [needs_admin, has_session]
                properties:
                  needs_admin: {type: boolean}
                  has_session: {type: boolean}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tokens:
    get:
      operationId: listTokens
      summary: The caller's API tokens; for an admin, all
      responses:
        "200":
          description: Without their secrets
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Token"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createToken
      summary: Make an API token. Only an admin may name another user.
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                user: {type: string}
                label: {type: string}
      responses:
        "201":
          description: The token, shown only now
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [id, token]
                properties:
                  id: {type: integer}
                  token: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/tokens/{id}:
    delete:
      operationId: deleteToken
      summary: Revoke an API token
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/users:
    get:
      operationId: listUsers
      summary: The users. This and all that follows is for admins.
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/User"}}
        default: {$ref: "#/components/responses/Error"}
    post:
      operationId: createUser
      summary: Add a user
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [name]
              properties:
                name: {type: string}
                groups: {$ref: "#/components/schemas/Names"}
      responses:
        "201":
          description: With a link that sets the password
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/users/{name}:
    put:
      operationId: updateUser
      summary: Replace a user's groups
      parameters:
        - $ref: "#/components/parameters/name"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                groups: {$ref: "#/components/schemas/Names"}
      responses:
        "200":
          description: The user
          content: {application/json: {schema: {$ref: "#/components/schemas/User"}}}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteUser
      summary: Remove a user, with their tokens and links
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/users/{name}/password-link:
    post:
      operationId: createPasswordLink
      summary: Make a link that sets a user's password
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "201":
          description: It works once, within three days
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [password_link]
                properties:
                  password_link: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/groups:
    get:
      operationId: listGroups
      summary: The groups
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Group"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/groups/{name}:
    put:
      operationId: saveGroup
      summary: Create a group, or replace its roles
      parameters:
        - $ref: "#/components/parameters/name"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                roles: {$ref: "#/components/schemas/Names"}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteGroup
      summary: Remove a group
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/roles:
    get:
      operationId: listRoles
      summary: The roles
      responses:
        "200":
          description: By name
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Role"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/roles/{name}:
    put:
      operationId: saveRole
      summary: Create a role, or replace its grants
      parameters:
        - $ref: "#/components/parameters/name"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [grants]
              properties:
                grants: {type: array, items: {$ref: "#/components/schemas/Grant"}}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteRole
      summary: Remove a role
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/mail:
    get:
      operationId: getMailServer
      summary: The mail server
      responses:
        "200":
          description: Its settings
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [url, from, user, has_password, is_fixed]
                properties:
                  url: {type: string}
                  from: {type: string}
                  user: {type: string}
                  has_password: {type: boolean}
                  is_fixed: {type: boolean, description: It is set in wharf.toml.}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: saveMailServer
      summary: Set the mail server, or with no url remove it
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                url: {type: string}
                from: {type: string}
                user: {type: string}
                password: {type: string, description: It is kept if url and user stay.}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/mail/test:
    post:
      operationId: testMailServer
      summary: Send a mail
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [to]
              properties:
                to: {type: string}
      responses:
        "200":
          description: Whether the server took it
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [status]
                properties:
                  status: {enum: [ok, failed]}
                  error: {$ref: "#/components/schemas/Error"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/clusters:
    get:
      operationId: listClusters
      summary: The Spark clusters. Anyone may see their names.
      responses:
        "200":
          description: The list
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Cluster"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/clusters/{name}:
    put:
      operationId: saveCluster
      summary: Create a cluster, or change its master
      parameters:
        - $ref: "#/components/parameters/name"
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [master]
              properties:
                master: {type: string}
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteCluster
      summary: Remove a cluster
      parameters:
        - $ref: "#/components/parameters/name"
      responses:
        "204": {description: Done}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    bearer: {type: http, scheme: bearer}
    token: {type: apiKey, in: header, name: X-AUTH-TOKEN}
    session:
      type: apiKey
      in: cookie
      name: wharf_session
      description: Anything but a GET must also send the session's csrf_token as X-CSRF-Token.
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    secret: {name: secret, in: path, required: true, schema: {type: string}}
    after:
      name: after
      in: query
      description: The `next` of the page before.
      schema: {type: string}
    limit:
      name: limit
      in: query
      description: The most items.
      schema: {type: integer, minimum: 1, maximum: 1000, default: 50}
    rowLimit:
      name: limit
      in: query
      description: The most rows.
      schema: {type: integer, maximum: 10000, default: 100}
    under:
      name: under
      in: query
      description: Only what is at or below this path.
      schema: {type: string}
    sheet:
      name: sheet
      in: query
      description: Needed for a workbook, unless it keeps only one.
      schema: {type: string}
    run:
      name: run
      in: query
      description: That run's result, not the latest.
      schema: {type: integer}
    offset:
      name: offset
      in: query
      description: Bytes to pass over.
      schema: {type: integer}
    wait:
      name: wait
      in: query
      description: Reply once the run has ended, or after this many seconds.
      schema: {type: integer, maximum: 600, default: 0}
  responses:
    Error:
      description: Why not
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties: {error: {$ref: "#/components/schemas/Error"}}
  schemas:
    Kind: {enum: [folder, connection, upload, import, link, workbook, job]}
    Status:
      enum: [queued, running, done, failed, cancelled, unknown]
      description: After unknown, the target may hold some or all of the rows.
    Names: {type: array, items: {type: string}}
    Definition:
      type: object
      description: The fields of the object's kind, as in YAML. A secret is shown as ***.
    Error:
      type: object
      description: In a report it may also say where the fault lies.
      required: [code, message]
      properties:
        code: {type: string}
        message: {type: string}
        hint: {type: string}
    Object:
      type: object
      additionalProperties: false
      required: [id, kind, path, name, owner, version, updated_at, next_run_at, last_run, last_status]
      properties:
        id: {type: integer}
        kind: {$ref: "#/components/schemas/Kind"}
        path: {type: string}
        name: {type: string}
        owner: {type: [string, "null"]}
        version: {type: integer}
        updated_at: {type: string}
        next_run_at: {type: [string, "null"]}
        last_run: {type: [integer, "null"]}
        last_status: {type: [string, "null"]}
        definition: {$ref: "#/components/schemas/Definition"}
        run: {$ref: "#/components/schemas/Run"}
    Change:
      type: object
      additionalProperties: false
      required: [id, kind, path, change]
      properties:
        id: {type: integer}
        kind: {$ref: "#/components/schemas/Kind"}
        path: {type: string}
        change: {enum: [created, updated, unchanged]}
    Run:
      type: object
      additionalProperties: false
      required: [id, object, path, kind, status, cause, user, queued_at, started_at, ended_at, rows, rejected]
      properties:
        id: {type: integer}
        object: {type: integer}
        path: {type: string}
        kind: {$ref: "#/components/schemas/Kind"}
        status: {$ref: "#/components/schemas/Status"}
        cause: {enum: [manual, schedule, trigger]}
        user: {type: [string, "null"]}
        queued_at: {type: string}
        started_at: {type: [string, "null"]}
        ended_at: {type: [string, "null"]}
        rows: {type: [integer, "null"]}
        rejected: {type: [integer, "null"]}
        progress: {$ref: "#/components/schemas/Progress"}
        report: {$ref: "#/components/schemas/Report"}
    Progress:
      type: object
      description: Of the current pass over a source. A total of 0 is unknown.
      additionalProperties: false
      required: [phase, rows, bytes, total_bytes]
      properties:
        phase: {enum: [planning, surveying, loading, finishing]}
        rows: {type: integer}
        bytes: {type: integer}
        total_bytes: {type: integer}
    Report:
      type: object
      description: As `wharf export --json` prints it. A workbook's also has `sheets`.
      required: [status, seconds, rows]
      properties:
        status: {enum: [done, failed]}
        seconds: {type: number}
        rows: {$ref: "#/components/schemas/Counts"}
        removed: {type: integer}
        nulled_rows: {type: integer}
        plan: {$ref: "#/components/schemas/Plan"}
        notes: {$ref: "#/components/schemas/Names"}
        error: {$ref: "#/components/schemas/Error"}
    Counts:
      type: object
      additionalProperties: false
      required: [read, written, unchanged, deleted, rejected, skipped]
      properties:
        read: {type: integer}
        written: {type: integer}
        unchanged: {type: integer}
        deleted: {type: integer}
        rejected: {type: integer}
        skipped: {type: integer}
    Column:
      type: object
      additionalProperties: false
      required: [name, type]
      properties:
        name: {type: string}
        type: {type: string}
        exact_type: {type: string}
        nullable: {type: boolean}
    Sheet:
      type: object
      additionalProperties: false
      required: [name, rows, columns]
      properties:
        name: {type: string}
        rows: {type: integer}
        columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
        increments: {type: integer}
    Result:
      type: object
      additionalProperties: false
      required: [run, made_at, sheets]
      properties:
        run: {type: integer}
        made_at: {type: string}
        sheets: {type: array, items: {$ref: "#/components/schemas/Sheet"}}
    Rows:
      type: object
      description: The member rows counts them all. The notes say what a preview's totals cover.
      additionalProperties: false
      required: [columns, rows, first_rows, notes]
      properties:
        columns: {type: array, items: {$ref: "#/components/schemas/Column"}}
        rows: {type: integer}
        first_rows: {type: array, items: {type: object}}
        notes: {$ref: "#/components/schemas/Names"}
    InvalidCell:
      type: object
      additionalProperties: false
      required: [row, column, reason]
      properties:
        row: {type: integer, description: From 0.}
        column: {type: string}
        reason: {type: string}
    Cluster:
      type: object
      additionalProperties: false
      required: [name, is_fixed]
      properties:
        name: {type: string}
        master: {type: string}
        is_fixed: {type: boolean, description: It is set in wharf.toml.}
    Plan:
      type: object
      description: Only that of a dry run has columns.
      required: [target, mode, creates, method]
      properties:
        target: {type: string}
        mode: {type: string}
        creates: {type: boolean}
        method: {type: string}
        caveat: {type: string}
        columns:
          type: array
          items:
            type: object
            required: [source, target, target_type]
            properties:
              source: {type: string}
              target: {type: string}
              target_type: {type: string}
    Feed:
      type: object
      additionalProperties: false
      required: [id, sheet, user, created_at]
      properties:
        id: {type: integer}
        sheet: {type: string}
        user: {type: [string, "null"]}
        created_at: {type: string}
    Option:
      type: object
      additionalProperties: false
      required: [name, group, arity, values, help]
      properties:
        name: {type: string}
        group: {type: string}
        arity: {enum: [flag, one, repeated]}
        values: {type: string}
        help: {type: string}
    User:
      type: object
      additionalProperties: false
      required: [id, name, groups, created_at]
      properties:
        id: {type: integer}
        name: {type: string}
        groups: {$ref: "#/components/schemas/Names"}
        created_at: {type: string}
        is_admin: {type: boolean}
        grants: {type: array, items: {$ref: "#/components/schemas/Grant"}}
        allowed_folders: {$ref: "#/components/schemas/Names"}
        download_limit: {type: integer, description: In rows; 0 for none.}
        csrf_token: {type: string}
        password_link: {type: string}
    Token:
      type: object
      additionalProperties: false
      required: [id, user, label, created_at]
      properties:
        id: {type: integer}
        user: {type: string}
        label: {type: string}
        created_at: {type: string}
    Group:
      type: object
      additionalProperties: false
      required: [name, roles]
      properties:
        name: {type: string}
        roles: {$ref: "#/components/schemas/Names"}
    Grant:
      type: object
      additionalProperties: false
      required: [right, "on"]
      properties:
        right: {enum: [view, download, run, edit, use, connect, administer]}
        "on": {type: string, description: A path or @connection.}
    Role:
      type: object
      additionalProperties: false
      required: [name, grants]
      properties:
        name: {type: string}
        grants: {type: array, items: {$ref: "#/components/schemas/Grant"}}
