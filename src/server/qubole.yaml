# The server routes requests by this file, and refuses query parameters that it does not list.
openapi: 3.1.0
info:
  title: Wharf, for scripts written for Qubole
  version: "1.2"
  description: The manual's page on Qubole has the fields. A path may end in a slash.
  license: {name: Apache-2.0, identifier: Apache-2.0}
security: [{token: []}]
paths:
  /api/v1.2/commands:
    post:
      operationId: createCommand
      summary: Queue a DbExportCommand
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listCommands
      summary: The history, latest first
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/per_page"
        - {name: all_users, in: query, schema: {type: string}}
        - {name: start_date, in: query, schema: {type: string}}
        - {name: end_date, in: query, schema: {type: string}}
        - {name: status, in: query, schema: {type: string}}
        - {name: name, in: query, schema: {type: string}}
        - {name: tags, in: query, schema: {type: string}}
        - {name: tag, in: query, schema: {type: string}}
        - {name: command_type, in: query, schema: {type: string}}
        - {name: command_source, in: query, schema: {type: string}}
        - {name: command_id, in: query, schema: {type: string}}
        - {name: qbol_user_id, in: query, schema: {type: string}}
        - {name: cluster_label, in: query, schema: {type: string}}
        - {name: session_id, in: query, schema: {type: string}}
        - {name: include_query_properties, in: query, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/commands/{id}:
    get:
      operationId: getCommand
      summary: A command
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: include_query_properties, in: query, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: killCommand
      summary: With the status kill, roll it back
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/commands/{id}/logs:
    get:
      operationId: getCommandLog
      summary: Its log, as text
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: err_file_processed, in: query, schema: {type: string}}
        - {name: tmp_file_processed, in: query, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/commands/{id}/results:
    get:
      operationId: getCommandResults
      summary: Its results, which an export leaves empty
      parameters:
        - $ref: "#/components/parameters/id"
        - {name: inline, in: query, schema: {type: string}}
        - {name: include_headers, in: query, schema: {type: string}}
        - {name: raw, in: query, schema: {type: string}}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/commands/{id}/jobs:
    get:
      operationId: getCommandJobs
      summary: Its Hadoop jobs, of which there are none
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/db_taps:
    post:
      operationId: createTap
      summary: Save a connection
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listTaps
      summary: The connections to databases
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/per_page"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/db_taps/{id}:
    get:
      operationId: getTap
      summary: A connection
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: updateTap
      summary: Change a connection
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteTap
      summary: Remove a connection
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/db_taps/{id}/tables:
    get:
      operationId: listTapTables
      summary: The names of its tables
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups:
    post:
      operationId: createGroup
      summary: Make a group
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listGroups
      summary: The groups
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/per_page"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups/{id}:
    get:
      operationId: getGroup
      summary: A group
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: updateGroup
      summary: Rename it, or add and remove members and roles
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteGroup
      summary: Remove a group
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups/{id}/duplicate:
    post:
      operationId: duplicateGroup
      summary: Copy it, with its members and roles
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups/{id}/roles:
    get:
      operationId: listGroupRoles
      summary: Its roles
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups/{id}/qbol_users:
    get:
      operationId: listGroupUsers
      summary: Its members
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups/{id}/qbol_users/{item}/add:
    put:
      operationId: addMember
      summary: Add a user
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/item"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups/{id}/qbol_users/{item}/remove:
    put:
      operationId: removeMember
      summary: Remove a user
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/item"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups/{id}/roles/{item}/assign:
    put:
      operationId: assignRole
      summary: Add a role
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/item"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/groups/{id}/roles/{item}/unassign:
    put:
      operationId: unassignRole
      summary: Remove a role
      parameters:
        - $ref: "#/components/parameters/id"
        - $ref: "#/components/parameters/item"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/roles:
    post:
      operationId: createRole
      summary: Make a role
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    get:
      operationId: listRoles
      summary: The roles
      parameters:
        - $ref: "#/components/parameters/page"
        - $ref: "#/components/parameters/per_page"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/roles/{id}:
    get:
      operationId: getRole
      summary: A role
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    put:
      operationId: updateRole
      summary: Rename it, or replace its policies
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
    delete:
      operationId: deleteRole
      summary: Remove a role
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/roles/{id}/duplicate:
    post:
      operationId: duplicateRole
      summary: Copy it
      parameters:
        - $ref: "#/components/parameters/id"
      requestBody: {$ref: "#/components/requestBodies/Fields"}
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/roles/{id}/groups:
    get:
      operationId: listRoleGroups
      summary: The groups that have it
      parameters:
        - $ref: "#/components/parameters/id"
      responses:
        "200": {$ref: "#/components/responses/Json"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1.2/openapi.yaml:
    get:
      operationId: getOpenApi
      summary: This file
      security: []
      responses:
        "200": {$ref: "#/components/responses/Text"}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: apiKey, in: header, name: X-AUTH-TOKEN}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: integer}}
    item: {name: item, in: path, required: true, description: An id or a name, schema: {type: string}}
    page: {name: page, in: query, schema: {type: integer, minimum: 1}}
    per_page: {name: per_page, in: query, schema: {type: integer, minimum: 1, maximum: 100}}
  requestBodies:
    Fields:
      description: A number may be a string, and null is as good as absent.
      content: {"application/json": {schema: {type: object}}}
  responses:
    Json: {description: Done, content: {"application/json": {}}}
    Text: {description: Done, content: {"*/*": {}}}
    Error:
      description: A field that is wrong is 422, and is named.
      content:
        application/json:
          schema:
            type: object
            properties:
              error:
                type: object
                properties:
                  error_code: {type: integer}
                  error_message: {type: string}
