openapi: 3.0.3
info:
  title: l1face serve
  version: "1"
  description: >
    What the page uses, and what programs may use too. A change is on the disk when it is answered. Times within a file
    are seconds, and boxes are [x, y, width, height] in pixels of the upright picture. Later releases may add fields.
    With --base-path, that comes before every path here and in answers.
security: [{ key: [] }]
paths:
  /health:
    get:
      summary: Whether the server runs
      security: []
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /v1/openapi.yaml:
    get:
      summary: This file
      responses:
        "200": { description: This file, content: { application/yaml: {} } }
        default: { $ref: "#/components/responses/Error" }
  /v1/session:
    post:
      summary: Trade the token for a cookie
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /v1/status:
    get:
      summary: What the server has, and what it is doing
      responses:
        "200": { description: The status, content: { application/json: { schema: { $ref: "#/components/schemas/Status" } } } }
        default: { $ref: "#/components/responses/Error" }

  /v1/subjects:
    get:
      summary: People or strangers, the most seen first
      parameters:
        - name: kind
          in: query
          description: The last two divide the strangers into those with several faces and those with one.
          schema: { type: string, enum: [people, strangers, hidden, seen_again, seen_once], default: people }
        - { name: q, in: query, description: "Part of a label, in any case and without accents", schema: { type: string } }
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of them
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: { type: integer }
                  items: { type: array, items: { $ref: "#/components/schemas/Subject" } }
        default: { $ref: "#/components/responses/Error" }
  /v1/subjects/{subject}:
    parameters: [{ $ref: "#/components/parameters/subject" }]
    get:
      summary: One person with their templates, or one stranger
      responses:
        "200":
          description: The subject
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/Subject"
                  - type: object
                    required: [templates]
                    properties:
                      templates:
                        type: array
                        items:
                          type: object
                          required: [id, picture]
                          properties: { id: { type: integer }, picture: { $ref: "#/components/schemas/Picture" } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Forget them in the gallery, and in every index and history that it has been used with
      description: This cannot be undone, and neither can any change before it. The warnings name what is out of reach.
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/subjects/{subject}/traces:
    parameters: [{ $ref: "#/components/parameters/subject" }]
    get:
      summary: What forgetting them would erase
      responses:
        "200":
          description: Their templates, and their faces in each index and history
          content:
            application/json:
              schema:
                type: object
                required: [templates, stores]
                properties:
                  templates: { type: integer }
                  stores:
                    type: array
                    items:
                      type: object
                      required: [file, history, faces, maybe, files, problem]
                      properties:
                        file: { type: string, nullable: true, description: Null for a history in memory. }
                        history: { type: boolean }
                        maybe: { type: integer, description: Strangers or visits that may be them too. Those stay. }
                        faces: { type: integer, description: Tracks or visits. }
                        files: { type: integer, description: The photos and videos that those tracks are in. }
                        problem: { type: string, nullable: true, description: Why it is out of reach. }
        default: { $ref: "#/components/responses/Error" }
  /v1/subjects/{subject}/faces:
    parameters: [{ $ref: "#/components/parameters/subject" }]
    get:
      summary: Their faces, the least sure first
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200": { $ref: "#/components/responses/FacePage" }
        default: { $ref: "#/components/responses/Error" }
  /v1/subjects/{subject}/likeliest:
    parameters: [{ $ref: "#/components/parameters/subject" }]
    get:
      summary: The people who are most like a stranger, however little. None who is hidden or has been ruled out.
      parameters: [{ $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: The likeliest first
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties: { items: { type: array, items: { $ref: "#/components/schemas/Subject" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/subjects/{subject}/name:
    parameters: [{ $ref: "#/components/parameters/subject" }]
    put:
      summary: Name a stranger, or rename a person
      description: A stranger may get a name that is enrolled. For a person, that is a 409.
      requestBody: { $ref: "#/components/requestBodies/Name" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/subjects/{subject}/merge:
    parameters: [{ $ref: "#/components/parameters/subject" }]
    post:
      summary: Say that two subjects are one
      description: Of a person and a stranger, the person stays.
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [into], properties: { into: { $ref: "#/components/schemas/SubjectId" } } }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/subjects/{subject}/hidden:
    parameters: [{ $ref: "#/components/parameters/subject" }]
    put:
      summary: Leave them out of the lists and the questions, or show them again
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [hidden], properties: { hidden: { type: boolean } } }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/selection/name:
    post:
      summary: Give many strangers one name, as one change
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [subjects, name]
              properties:
                subjects: { $ref: "#/components/schemas/SubjectIds" }
                name: { $ref: "#/components/schemas/Name" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/selection/merge:
    post:
      summary: Merge many strangers into a subject, who may be one of them, as one change
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [subjects, into]
              properties:
                subjects: { $ref: "#/components/schemas/SubjectIds" }
                into: { $ref: "#/components/schemas/SubjectId" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/selection/hidden:
    post:
      summary: Hide many subjects or show them again, as one change
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [subjects, hidden]
              properties:
                subjects: { $ref: "#/components/schemas/SubjectIds" }
                hidden: { type: boolean }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/templates:
    post:
      summary: Enrol a photo's subject, as a new person or a known one
      parameters: [{ name: name, in: query, required: true, schema: { $ref: "#/components/schemas/Name" } }]
      requestBody: { $ref: "#/components/requestBodies/Photo" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/templates/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    delete:
      summary: Remove a template. Its person stays.
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/templates/{id}/picture:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: A template's face
      responses:
        "200": { $ref: "#/components/responses/Jpeg" }
        default: { $ref: "#/components/responses/Error" }

  /v1/faces/{id}/picture:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: A track's best face
      responses:
        "200": { $ref: "#/components/responses/Jpeg" }
        default: { $ref: "#/components/responses/Error" }
  /v1/faces/{id}/cover:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: The same, with colour in place of the black where it reaches beyond its picture
      responses:
        "200": { $ref: "#/components/responses/Jpeg" }
        default: { $ref: "#/components/responses/Error" }
    post:
      summary: Confirm a person's face, and make it their picture
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/faces/new:
    get:
      summary: What a running scan has found that has neither a name nor a group yet, the latest first
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200": { $ref: "#/components/responses/FacePage" }
        default: { $ref: "#/components/responses/Error" }
  /v1/faces/reject:
    post:
      summary: Take faces from their person or stranger. They become new strangers.
      requestBody: { $ref: "#/components/requestBodies/Faces" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/faces/dismiss:
    post:
      summary: Say that these are no faces
      requestBody: { $ref: "#/components/requestBodies/Faces" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/faces/move:
    post:
      summary: Give faces to a subject, or to a name
      description: A new name is enrolled from the best of them. Giving faces to their own person confirms them.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [faces]
              properties:
                faces: { $ref: "#/components/schemas/FaceIds" }
                subject: { $ref: "#/components/schemas/SubjectId" }
                name: { $ref: "#/components/schemas/Name" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/changes/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    delete:
      summary: Undo one of the last hundred changes
      description: It is a 409 if that would override a later change to a person, or if anyone has been forgotten since.
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }

  /v1/questions:
    get:
      summary: What is worth asking the user, the most useful first
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200": { $ref: "#/components/responses/QuestionPage" }
        default: { $ref: "#/components/responses/Error" }
  /v1/questions/{question}:
    parameters:
      - { name: question, in: path, required: true, schema: { $ref: "#/components/schemas/QuestionId" } }
    put:
      summary: Answer a question
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [same], properties: { same: { type: boolean } } }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/doubts:
    get:
      summary: The questions whether a stranger is someone enrolled. Each person's come together.
      parameters:
        - { name: person, in: query, description: Only theirs, schema: { $ref: "#/components/schemas/SubjectId" } }
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": { $ref: "#/components/responses/QuestionPage" }
        default: { $ref: "#/components/responses/Error" }
    post:
      summary: Confirm some of them and decline others, as one change
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                "yes": { $ref: "#/components/schemas/QuestionIds" }
                "no": { $ref: "#/components/schemas/QuestionIds" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }

  /v1/search:
    parameters:
      - $ref: "#/components/parameters/subjects"
      - $ref: "#/components/parameters/match"
      - $ref: "#/components/parameters/kind"
      - $ref: "#/components/parameters/path"
      - $ref: "#/components/parameters/from"
      - $ref: "#/components/parameters/to"
      - $ref: "#/components/parameters/offset"
      - $ref: "#/components/parameters/limit"
    get:
      summary: Files and who is in them, the newest first
      responses:
        "200": { $ref: "#/components/responses/Results" }
        default: { $ref: "#/components/responses/Error" }
    post:
      summary: The same, among the files that show a photo's largest face. The photo is not kept.
      requestBody: { $ref: "#/components/requestBodies/Photo" }
      responses:
        "200": { $ref: "#/components/responses/Results" }
        default: { $ref: "#/components/responses/Error" }
  /v1/export:
    post:
      summary: Start to export a search, in place of the last export. While one is being made, it is a 409.
      parameters:
        - { name: format, in: query, required: true, schema: { type: string, enum: [csv, edl, reel, xmp, blurred, originals] } }
        - $ref: "#/components/parameters/subjects"
        - $ref: "#/components/parameters/match"
        - $ref: "#/components/parameters/kind"
        - $ref: "#/components/parameters/path"
        - $ref: "#/components/parameters/from"
        - $ref: "#/components/parameters/to"
      requestBody:
        description: The photo, for a search by photo
        content: { application/octet-stream: { schema: { type: string, format: binary } } }
      responses:
        "200": { $ref: "#/components/responses/Export" }
        default: { $ref: "#/components/responses/Error" }
    get:
      summary: How far it has come
      responses:
        "200": { $ref: "#/components/responses/Export" }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Stop it, and drop its file
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /v1/export/content:
    get:
      summary: The export's file. Several come as a ZIP file.
      responses:
        "200": { description: All of it, content: { application/octet-stream: {} } }
        "206": { description: The range, content: { application/octet-stream: {} } }
        default: { $ref: "#/components/responses/Error" }
  /v1/folders:
    get:
      summary: The folders that hold the index's files
      parameters:
        - { name: q, in: query, description: Part of a path, schema: { type: string } }
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of them
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: { type: integer }
                  items:
                    type: array
                    items:
                      type: object
                      required: [path, files]
                      properties: { path: { type: string }, files: { type: integer } }
        default: { $ref: "#/components/responses/Error" }

  /v1/files/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: A file with everyone in it, and how to show it
      responses:
        "200":
          description: The file
          content:
            application/json:
              schema:
                allOf:
                  - $ref: "#/components/schemas/File"
                  - type: object
                    required: [media, problem]
                    properties:
                      problem: { type: string, nullable: true, description: Why it cannot be shown. }
                      media:
                        type: object
                        nullable: true
                        required: [width, height, type, clip_type]
                        properties:
                          width: { type: integer }
                          height: { type: integer }
                          type: { type: string, nullable: true, description: "For canPlayType(), with its codecs. Null if no browser plays it." }
                          clip_type: { type: string, nullable: true, description: For addSourceBuffer(). Null for a photo. }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/boxes:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: Where the faces are, for up to a minute. A photo is one frame at 0.
      parameters:
        - { name: from, in: query, schema: { type: number, minimum: 0, maximum: 1000000000, default: 0 } }
        - { name: seconds, in: query, schema: { type: number, minimum: 0.1, maximum: 60, default: 10 } }
      responses:
        "200":
          description: Each frame holds until the next. With the fast preset, they are a fifth of a second apart.
          content:
            application/json:
              schema:
                type: object
                required: [subjects, frames]
                properties:
                  subjects: { type: object, additionalProperties: { $ref: "#/components/schemas/Subject" } }
                  frames:
                    type: array
                    items:
                      type: object
                      required: [time, faces]
                      properties:
                        time: { type: number }
                        faces:
                          type: array
                          items:
                            type: object
                            required: [face, subject, box]
                            properties:
                              face: { type: integer }
                              subject: { $ref: "#/components/schemas/SubjectId" }
                              box: { $ref: "#/components/schemas/Box" }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/faces:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      summary: Add a face that was missed
      description: In a video, it is followed from `time` for some seconds either way. Without a name, it is a new stranger.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [box]
              properties:
                box: { $ref: "#/components/schemas/Box" }
                time: { type: number, minimum: 0 }
                name: { $ref: "#/components/schemas/Name" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/faces/{id}/split:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      summary: Make two faces of a track, one before `time` and one from then on
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [time]
              properties:
                time: { type: number, minimum: 0 }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/tags:
    get:
      summary: The names in photos' face tags that could be accepted, the most faces first
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: A page of them
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: { type: integer }
                  items:
                    type: array
                    items:
                      type: object
                      required: [name, faces, pictures]
                      properties:
                        name: { type: string }
                        faces: { type: integer }
                        pictures: { type: array, items: { $ref: "#/components/schemas/Picture" } }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/tags:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: Those of one photo
      responses:
        "200":
          description: All of them
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [name, face, box]
                      properties:
                        name: { type: string }
                        face: { type: integer, nullable: true, description: Null where none is shown. }
                        box: { $ref: "#/components/schemas/Box" }
        default: { $ref: "#/components/responses/Error" }
  /v1/tags/accept:
    post:
      summary: Accept all tags, or those of one name or one photo
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                name: { $ref: "#/components/schemas/Name" }
                file: { type: integer }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/masks:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: What a blurred copy hides, for up to a minute
      description: It keeps the faces of each `subject`, or else of all people who are not hidden.
      parameters:
        - { name: from, in: query, schema: { type: number, minimum: 0, maximum: 1000000000, default: 0 } }
        - { name: seconds, in: query, schema: { type: number, minimum: 0.1, maximum: 60, default: 10 } }
        - $ref: "#/components/parameters/subjects"
      responses:
        "200":
          description: The ellipse within each `hidden` box is covered, except in the `clear` ones.
          content:
            application/json:
              schema:
                type: object
                required: [frames, progress, problem]
                properties:
                  frames:
                    type: array
                    nullable: true
                    description: Null until the file has been scanned for hiding.
                    items:
                      type: object
                      required: [time, hidden, clear]
                      properties:
                        time: { type: number }
                        hidden: { type: array, items: { $ref: "#/components/schemas/Box" } }
                        clear: { type: array, items: { $ref: "#/components/schemas/Box" } }
                  progress: { type: number, nullable: true, description: Of that scan while it runs. }
                  problem: { type: string, nullable: true, description: Why it has failed. }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/masks/scan:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      summary: Start that scan, in place of any other file's
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/masks/add:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      summary: Hide an area in every blurred copy
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [box]
              properties:
                box: { $ref: "#/components/schemas/Box" }
                from: { type: number, minimum: 0 }
                to: { type: number, minimum: 0 }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/masks/remove:
    parameters: [{ $ref: "#/components/parameters/id" }, { $ref: "#/components/parameters/subjects" }]
    post:
      summary: Remove the masks that lie on a point at `time`, from where they come to where they go
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [point]
              properties:
                point: { type: array, minItems: 2, maxItems: 2, items: { type: number } }
                time: { type: number, minimum: 0 }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/content:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: The file's own bytes, or a range of them
      responses:
        "200": { description: All of it, content: { "*/*": {} } }
        "206": { description: The range, content: { "*/*": {} } }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/picture:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: The upright photo, or a video's frame
      parameters:
        - $ref: "#/components/parameters/size"
        - { name: at, in: query, schema: { type: number, minimum: 0, maximum: 1000000000, default: 0 } }
      responses:
        "200": { $ref: "#/components/responses/Jpeg" }
        default: { $ref: "#/components/responses/Error" }
  /v1/files/{id}/clip:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: Part of a video in a form that browsers play
      description: Fragmented MP4 for Media Source Extensions. Its times are the file's own.
      parameters:
        - { name: from, in: query, schema: { type: number, minimum: 0, maximum: 1000000000, default: 0 } }
        - { name: seconds, in: query, schema: { type: number, minimum: 0.1, maximum: 10, default: 4 } }
      responses:
        "200": { description: The clip, content: { video/mp4: {} } }
        default: { $ref: "#/components/responses/Error" }

  /v1/places:
    get:
      summary: The folders that may be added
      parameters:
        - { name: in, in: query, description: A place's id. Without it the command line's folders are listed., schema: { type: string } }
      responses:
        "200":
          description: The folders directly within it
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [id, name, path]
                      properties: { id: { type: string }, name: { type: string }, path: { type: string } }
        default: { $ref: "#/components/responses/Error" }
  /v1/followed:
    get:
      summary: The folders whose new and changed files are added as they come, if they lie within the command line's
      responses:
        "200":
          description: All of them
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items:
                    type: array
                    items:
                      type: object
                      required: [path, preset]
                      properties: { path: { type: string }, preset: { type: string, enum: [full, fast] } }
        default: { $ref: "#/components/responses/Error" }
  /v1/followed/{place}:
    parameters: [{ name: place, in: path, required: true, schema: { type: string } }]
    delete:
      summary: Stop following a place and all within it. Its files stay in the index.
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /v1/scan:
    post:
      summary: Start to add a folder to the index, and follow it from then on
      description: While another that was asked for is being added, it is a 409. An automatic scan makes way.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [place]
              properties: { place: { type: string }, preset: { type: string, enum: [full, fast], default: full } }
      responses:
        "200": { description: It has started, content: { application/json: { schema: { $ref: "#/components/schemas/Scan" } } } }
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Stop adding the folder, and following it. What was read stays.
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }

  /v1/cameras:
    get:
      summary: The cameras, and who is in front of each
      responses:
        "200":
          description: All of them
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties: { items: { type: array, items: { $ref: "#/components/schemas/Camera" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/cameras/{id}/frame:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: The newest picture with its faces
      parameters:
        - { name: after, in: query, description: Waits up to a second for a later serial., schema: { type: integer, minimum: 0, maximum: 1000000000000000 } }
        - $ref: "#/components/parameters/size"
      responses:
        "200":
          description: The frame
          content:
            application/json:
              schema:
                type: object
                required: [serial, width, height, jpeg, faces]
                properties:
                  serial: { type: integer }
                  width: { type: integer, description: Of the camera's picture. The boxes refer to it. }
                  height: { type: integer }
                  jpeg: { type: string, format: byte }
                  faces:
                    type: array
                    items:
                      type: object
                      required: [track, name, maybe, label, box, visit]
                      properties:
                        track: { type: integer }
                        name: { type: string, nullable: true }
                        maybe: { $ref: "#/components/schemas/Maybe" }
                        label: { type: string, description: Empty in a face's first moments. }
                        box: { $ref: "#/components/schemas/Box" }
                        visit: { type: integer, nullable: true }
        "204": { description: There is no such frame yet }
        default: { $ref: "#/components/responses/Error" }
  /v1/cameras/{id}/picture:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: The newest picture alone
      parameters: [{ $ref: "#/components/parameters/size" }]
      responses:
        "200": { $ref: "#/components/responses/Jpeg" }
        "204": { description: There is none yet }
        default: { $ref: "#/components/responses/Error" }
  /v1/cameras/{id}/zones:
    parameters: [{ $ref: "#/components/parameters/id" }]
    put:
      summary: Replace its drawn zones, which are kept over a restart
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [zones]
              properties: { zones: { type: array, maxItems: 100, description: In shares of the picture., items: { $ref: "#/components/schemas/Box" } } }
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /v1/visits:
    get:
      summary: Visits, the latest first. Without a history, the last few hundred since the start.
      parameters:
        - { name: name, in: query, schema: { $ref: "#/components/schemas/Name" } }
        - { name: kind, in: query, schema: { type: string, enum: [people, strangers] } }
        - { name: unknown, in: query, description: A stranger's number, schema: { type: integer, minimum: 1, maximum: 1000000000000000 } }
        - { name: camera, in: query, description: A camera's name, schema: { type: string } }
        - { name: from, in: query, description: Unix time, schema: { type: number, minimum: 0, maximum: 9000000000 } }
        - { name: to, in: query, description: Unix time, schema: { type: number, minimum: 0, maximum: 9000000000 } }
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of them
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: { type: integer }
                  items: { type: array, items: { $ref: "#/components/schemas/Visit" } }
        default: { $ref: "#/components/responses/Error" }
  /v1/visits/{id}:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: One visit, by the id that its events have
      responses:
        "200":
          description: The visit
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/Visit"
        default: { $ref: "#/components/responses/Error" }
    delete:
      summary: Forget a visit and its face, for good
      responses:
        "200": { $ref: "#/components/responses/Done" }
        default: { $ref: "#/components/responses/Error" }
  /v1/visits/{id}/picture:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: The visitor's best face
      responses:
        "200": { $ref: "#/components/responses/Jpeg" }
        default: { $ref: "#/components/responses/Error" }
  /v1/visits/{id}/name:
    parameters: [{ $ref: "#/components/parameters/id" }]
    put:
      summary: Name the visit and enrol its face, which whoever else was enrolled from it loses
      requestBody: { $ref: "#/components/requestBodies/Name" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/visits/{id}/scene:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: The whole picture of its best moment, with other faces hidden. Only a history keeps it.
      responses:
        "200": { $ref: "#/components/responses/Jpeg" }
        default: { $ref: "#/components/responses/Error" }
  /v1/visits/{id}/likeliest:
    parameters: [{ $ref: "#/components/parameters/id" }]
    get:
      summary: The people who are most like the visitor
      parameters: [{ $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: The likeliest first
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties: { items: { type: array, items: { $ref: "#/components/schemas/Subject" } } }
        default: { $ref: "#/components/responses/Error" }
  /v1/visits/{id}/reject:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      summary: Say that the visitor is not whom they are shown as, or may be
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/visits/{id}/dismiss:
    parameters: [{ $ref: "#/components/parameters/id" }]
    post:
      summary: Say that it is no face
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }
  /v1/visitors:
    get:
      summary: The strangers whom cameras have seen clearly, those with the most visits first
      parameters: [{ $ref: "#/components/parameters/offset" }, { $ref: "#/components/parameters/limit" }]
      responses:
        "200":
          description: A page of them
          content:
            application/json:
              schema:
                type: object
                required: [total, items]
                properties:
                  total: { type: integer }
                  items:
                    type: array
                    items:
                      type: object
                      required: [visits, latest]
                      properties: { visits: { type: integer }, latest: { $ref: "#/components/schemas/Visit" } }
        default: { $ref: "#/components/responses/Error" }
  /v1/visitors/{id}/name:
    parameters: [{ $ref: "#/components/parameters/id" }]
    put:
      summary: Name all visits of the stranger with this number, and enrol them
      requestBody: { $ref: "#/components/requestBodies/Name" }
      responses:
        "200": { $ref: "#/components/responses/Change" }
        default: { $ref: "#/components/responses/Error" }

components:
  securitySchemes:
    key: { type: apiKey, in: header, name: x-api-key }
  parameters:
    id: { name: id, in: path, required: true, schema: { type: integer, minimum: 0, maximum: 1000000000000000 } }
    subject: { name: subject, in: path, required: true, schema: { $ref: "#/components/schemas/SubjectId" } }
    offset: { name: offset, in: query, schema: { type: integer, minimum: 0, maximum: 1000000000, default: 0 } }
    limit: { name: limit, in: query, schema: { type: integer, minimum: 1, maximum: 500, default: 50 } }
    size: { name: size, in: query, description: The longer side at most, schema: { type: integer, minimum: 16, maximum: 4096, default: 1280 } }
    subjects:
      name: subject
      in: query
      description: May be repeated.
      schema: { type: array, maxItems: 50, items: { $ref: "#/components/schemas/SubjectId" } }
    match:
      name: match
      in: query
      description: Whether a file must show all of them, any, or all at the same time
      schema: { type: string, enum: [all, any, together], default: all }
    kind: { name: kind, in: query, schema: { type: string, enum: [videos, photos] } }
    path: { name: path, in: query, description: Part of a file's path such as its folder, schema: { type: string } }
    from: { name: from, in: query, description: The first day, schema: { type: string, format: date } }
    to: { name: to, in: query, description: The last day, schema: { type: string, format: date } }
  requestBodies:
    Name:
      required: true
      content:
        application/json:
          schema: { type: object, required: [name], properties: { name: { $ref: "#/components/schemas/Name" } } }
    Faces:
      required: true
      content:
        application/json:
          schema: { type: object, required: [faces], properties: { faces: { $ref: "#/components/schemas/FaceIds" } } }
    Photo:
      required: true
      content: { application/octet-stream: { schema: { type: string, format: binary } } }
  responses:
    Done:
      description: Done
      content: { application/json: { schema: { type: object } } }
    Jpeg:
      description: A picture
      content: { image/jpeg: {} }
    Error:
      description: What went wrong, in words for the user
      content:
        application/json:
          schema: { type: object, required: [error], properties: { error: { type: string } } }
    Change:
      description: What was done
      content: { application/json: { schema: { $ref: "#/components/schemas/Change" } } }
    FacePage:
      description: A page of them
      content:
        application/json:
          schema:
            type: object
            required: [total, items]
            properties:
              total: { type: integer }
              items: { type: array, items: { $ref: "#/components/schemas/Face" } }
    QuestionPage:
      description: A page of them
      content:
        application/json:
          schema:
            type: object
            required: [total, items]
            properties:
              total: { type: integer }
              items: { type: array, items: { $ref: "#/components/schemas/Question" } }
    Export:
      description: The latest export
      content: { application/json: { schema: { $ref: "#/components/schemas/Export" } } }
    Results:
      description: A page of files
      content:
        application/json:
          schema:
            type: object
            required: [total, items]
            properties:
              total: { type: integer }
              items: { type: array, items: { $ref: "#/components/schemas/File" } }
  schemas:
    SubjectId: { type: string, pattern: "^[pu][0-9]{1,15}$", description: p and a person's id or u and a stranger's number, example: p1 }
    SubjectIds: { type: array, minItems: 1, maxItems: 10000, items: { $ref: "#/components/schemas/SubjectId" } }
    QuestionId: { type: string, pattern: "^[uf][0-9]{1,15}-[pu][0-9]{1,15}$" }
    QuestionIds: { type: array, maxItems: 10000, items: { $ref: "#/components/schemas/QuestionId" } }
    Name: { type: string, minLength: 1, maxLength: 200 }
    FaceIds: { type: array, minItems: 1, maxItems: 10000, items: { type: integer, minimum: 0, maximum: 1000000000000000 } }
    Picture: { type: string, nullable: true, description: The route to a JPEG. It is a 404 if no crop was kept. }
    Maybe: { type: string, nullable: true, description: Whom a stranger may be. }
    Box: { type: array, minItems: 4, maxItems: 4, items: { type: number } }
    Subject:
      type: object
      required: [id, name, maybe, label, faces, files, seconds, hidden, recognisable, picture]
      properties:
        id: { $ref: "#/components/schemas/SubjectId" }
        name: { type: string, nullable: true, description: Null for a stranger. }
        maybe: { $ref: "#/components/schemas/Maybe" }
        label: { type: string, description: The name or else the likes of "unknown 3". }
        faces: { type: integer, description: Tracks in videos and faces in photos. }
        files: { type: integer }
        seconds: { type: number, description: On screen in videos. }
        hidden: { type: boolean }
        recognisable: { type: boolean, description: False if too unclear to be enrolled. They can be named all the same. }
        picture: { $ref: "#/components/schemas/Picture" }
    Face:
      type: object
      required: [id, file, file_name, photo, time, score, confirmed, picture]
      properties:
        id: { type: integer }
        file: { type: integer }
        file_name: { type: string }
        photo: { type: boolean }
        time: { type: number, description: When it is first seen. }
        score: { type: number, nullable: true, description: The cosine to the person or to the rest of the group. }
        confirmed: { type: boolean }
        picture: { $ref: "#/components/schemas/Picture" }
    Change:
      type: object
      required: [id, description, subject, warnings]
      properties:
        id: { type: integer, nullable: true, description: For undoing it. Null if that cannot be done. }
        description: { type: string }
        subject: { type: string, nullable: true, description: The id of the one whom it has made or left. }
        warnings: { type: array, items: { type: string } }
    Question:
      type: object
      description: >
        Do `faces` show `other`? They are a few of the stranger `subject`, or one face that only just bears the name of
        `other`, and `subject` is then null.
      required: [id, subject, faces, other, other_pictures, score]
      properties:
        id: { type: string }
        subject: { allOf: [{ $ref: "#/components/schemas/Subject" }], nullable: true }
        faces: { type: array, items: { $ref: "#/components/schemas/Face" } }
        other: { $ref: "#/components/schemas/Subject" }
        other_pictures: { type: array, items: { $ref: "#/components/schemas/Picture" } }
        score: { type: number }
    File:
      type: object
      required: [id, folder, name, photo, duration, date, damage, lanes, more_lanes]
      properties:
        id: { type: integer }
        folder: { type: string, description: Ends in a slash. }
        name: { type: string }
        photo: { type: boolean }
        duration: { type: number }
        date: { type: string, format: date, description: When it was taken or else last changed. }
        damage: { type: string, nullable: true }
        lanes:
          type: array
          description: One for each subject who was asked for. If nobody was, people and then strangers.
          items:
            type: object
            required: [subject, marks]
            properties:
              subject: { $ref: "#/components/schemas/Subject" }
              marks:
                type: array
                items:
                  type: object
                  required: [from, to, face]
                  properties: { from: { type: number }, to: { type: number }, face: { type: integer } }
        more_lanes: { type: integer, description: How many a search has left out. }
    Scan:
      type: object
      required: [folder, automatic, state, progress, files, added, problems]
      properties:
        folder: { type: string }
        automatic: { type: boolean, description: Whether it only keeps up with a followed folder. }
        state: { type: string, enum: [running, done, stopped, failed] }
        progress: { type: number }
        files: { type: integer, description: 0 until they have been listed. }
        added: { type: integer, description: How many were new. 0 until it is done. }
        problems: { type: array, items: { type: string } }
    Export:
      type: object
      nullable: true
      required: [format, state, progress, problems, file]
      properties:
        format: { type: string }
        state: { type: string, enum: [running, done, stopped, failed] }
        progress: { type: number }
        problems: { type: array, items: { type: string } }
        file: { type: string, nullable: true, description: The name of what there is to download. }
    Status:
      type: object
      required: [version, revision, state, problem, index, places, cameras, cameras_down, history_days, people, strangers, hidden, files, faces, new_faces, questions, undo, scan, export]
      properties:
        export: { $ref: "#/components/schemas/Export" }
        version: { type: string }
        revision: { type: integer, description: Goes up when answers about the gallery or the index may have changed. }
        state: { type: string, enum: [loading, updating, ready], description: Whether all of the index has been read and matched. }
        problem: { type: string, nullable: true, description: Why the index or the gallery cannot be read. }
        index: { type: boolean }
        places: { type: boolean, description: Whether any folder may be added. }
        cameras: { type: integer }
        cameras_down:
          type: array
          items: { type: object, required: [name, problem], properties: { name: { type: string }, problem: { type: string } } }
        history_days: { type: number, nullable: true, description: Null without a history. }
        people: { type: integer }
        strangers: { type: integer }
        hidden: { type: integer }
        files: { type: integer }
        faces: { type: integer }
        new_faces: { type: integer, description: Those that have neither a name nor a group yet. }
        questions: { type: integer }
        undo: { allOf: [{ $ref: "#/components/schemas/Change" }], nullable: true }
        scan: { allOf: [{ $ref: "#/components/schemas/Scan" }], nullable: true }
    Camera:
      type: object
      required: [id, name, state, problem, fps, zones, drawn_zones, present]
      properties:
        id: { type: integer }
        name: { type: string }
        state: { type: string, enum: [connecting, running, stalled, retrying, ended] }
        problem: { type: string, nullable: true }
        fps: { type: number }
        zones: { type: array, description: What is ignored as shares of the picture., items: { $ref: "#/components/schemas/Box" } }
        drawn_zones: { type: array, description: The last of those. They were drawn in the page., items: { $ref: "#/components/schemas/Box" } }
        present: { type: array, items: { $ref: "#/components/schemas/Visit" } }
    Visit:
      type: object
      required: [id, camera, name, maybe, unclear, unknown, confirmed, label, score, arrived, left, picture]
      properties:
        id: { type: integer }
        camera: { type: string }
        name: { type: string, nullable: true }
        maybe: { $ref: "#/components/schemas/Maybe" }
        unclear: { type: boolean, description: Whether the face was too poor to tell who it is. }
        unknown: { type: integer, nullable: true, description: Without a name the stranger's number. }
        confirmed: { type: boolean, description: Whether the user has given the name. }
        label: { type: string }
        score: { type: number }
        arrived: { type: number, description: Unix time. }
        left: { type: number, nullable: true }
        picture: { $ref: "#/components/schemas/Picture" }
