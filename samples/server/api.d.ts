// The answers of openapi.yaml, for checking the page's types.
type Picture = string | null;
type Box = [x: number, y: number, width: number, height: number];

interface Listing<Item> {
  total: number;
  items: Item[];
}

interface Subject {
  id: string;
  name: string | null;
  label: string;
  faces: number;
  files: number;
  seconds: number;
  hidden: boolean;
  recognisable: boolean;
  maybe: string | null;
  picture: Picture;
}

interface Template {
  id: number;
  picture: Picture;
}

interface Face {
  id: number;
  file: number;
  file_name: string;
  photo: boolean;
  time: number;
  score: number | null;
  confirmed: boolean;
  picture: Picture;
}

interface Change {
  id: number | null;
  description: string;
  subject: string | null;
  warnings: string[];
}

interface Question {
  id: string;
  subject: Subject | null;
  faces: Face[];
  other: Subject;
  other_pictures: Picture[];
  score: number;
}

interface FileLane {
  subject: Subject;
  marks: { from: number; to: number; face: number }[];
}

interface IndexedFile {
  id: number;
  folder: string;
  name: string;
  photo: boolean;
  duration: number;
  date: string;
  damage: string | null;
  lanes: FileLane[];
  more_lanes: number;
}

interface Media {
  width: number;
  height: number;
  type: string | null;
  clip_type: string | null;
}

interface ShownFile extends IndexedFile {
  problem: string | null;
  media: Media | null;
}

interface Boxes {
  subjects: Record<string, Subject>;
  frames: { time: number; faces: { face: number; subject: string; box: Box }[] }[];
}

interface MaskedFrame {
  time: number;
  hidden: Box[];
  clear: Box[];
}

interface Masks {
  frames: MaskedFrame[] | null;
  progress: number | null;
  problem: string | null;
}

interface Tag {
  name: string;
  face: number | null;
  box: Box;
}

interface TaggedName {
  name: string;
  faces: number;
  pictures: Picture[];
}

interface Folder {
  path: string;
  files: number;
}

interface Place {
  id: string;
  name: string;
  path: string;
}

interface Followed {
  path: string;
  preset: "full" | "fast";
}

interface Traces {
  templates: number;
  stores: {
    file: string | null; history: boolean; faces: number; maybe: number; files: number; problem: string | null;
  }[];
}

interface Scan {
  folder: string;
  automatic: boolean;
  state: "running" | "done" | "stopped" | "failed";
  progress: number;
  files: number;
  added: number;
  problems: string[];
}

interface Status {
  version: string;
  revision: number;
  state: "loading" | "updating" | "ready";
  problem: string | null;
  index: boolean;
  places: boolean;
  cameras: number;
  cameras_down: { name: string; problem: string }[];
  history_days: number | null;
  people: number;
  strangers: number;
  hidden: number;
  files: number;
  faces: number;
  new_faces: number;
  questions: number;
  undo: Change | null;
  scan: Scan | null;
  export: ExportJob | null;
}

interface Camera {
  id: number;
  name: string;
  state: "connecting" | "running" | "stalled" | "retrying" | "ended";
  problem: string | null;
  fps: number;
  zones: Box[];
  drawn_zones: Box[];
  present: Visit[];
}

interface CameraFrame {
  serial: number;
  width: number;
  height: number;
  jpeg: string;
  faces: { track: number; name: string | null; label: string; box: Box; visit: number | null }[];
}

interface Visit {
  id: number;
  camera: string;
  name: string | null;
  maybe: string | null;
  unclear: boolean;
  unknown: number | null;
  confirmed: boolean;
  label: string;
  score: number;
  arrived: number;
  left: number | null;
  picture: Picture;
}

interface Visitor {
  visits: number;
  latest: Visit;
}

interface ExportJob {
  format: "csv" | "edl" | "reel" | "xmp" | "blurred" | "originals";
  state: "running" | "done" | "stopped" | "failed";
  progress: number;
  problems: string[];
  file: string | null;
}
