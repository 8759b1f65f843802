"""Measures a PDF or a recording on standard input, or turns a recording into a small MP3.

src/files/media is the other side.
"""

import json
import math
import re
import shutil
import subprocess
import sys
from typing import IO

import program
from program import Refused

# No playlists, which would make FFmpeg open other files and addresses.
_FORMATS = "wav,mp3,aac,ogg,flac,mov,matroska,avi,mpeg,mpegvideo,mpegts,asf,flv,aiff,amr,caf,au"
_INPUT = ["-v", "error", "-format_whitelist", _FORMATS, "-protocol_whitelist", "file", "-i", "/dev/stdin"]
_DAMAGED = "FFmpeg finds no sound or film in it. It may be damaged; ask for another copy."


def main() -> None:
    with program.spooled_input() as source:
        {"pdf": _pdf, "recording": _recording, "mp3": _mp3}[sys.argv[1]](source)


def _pdf(source: IO[bytes]) -> None:
    if not shutil.which("pdfinfo"):
        print(json.dumps({"pages": None, "encrypted": False}))
        return
    done = subprocess.run(["pdfinfo", "/dev/stdin"], stdin=source, capture_output=True)
    # The last, since the title comes first and may hold such lines too.
    found = re.findall(rb"^Pages: +([1-9]\d*)\nEncrypted: +(yes|no)", done.stdout, re.MULTILINE)
    if done.returncode != 0 or not found:
        raise Refused("it is locked or damaged. Ask for another copy.")
    print(json.dumps({"pages": int(found[-1][0]), "encrypted": found[-1][1] == b"yes"}))


def _recording(source: IO[bytes]) -> None:
    # By its packets: a browser's recording states no duration, and an MP3's may be a guess from its size.
    entries = "packet=pts_time,dts_time,duration_time:stream=codec_type:stream_disposition=attached_pic"
    command = [program.require("ffprobe", "ffmpeg"), *_INPUT, "-show_entries", entries, "-of", "compact"]
    start, end, video = math.inf, -math.inf, False
    with subprocess.Popen(
        command, stdin=source, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True, errors="replace"
    ) as probe:
        for line in probe.stdout or ():
            fields = dict(re.findall(r"(\w+)=(-?[\d.]+|video)", line))
            # An album's cover is a video stream too.
            video = video or (fields.get("codec_type") == "video" and fields.get("attached_pic") != "1")
            time = fields.get("pts_time") or fields.get("dts_time")
            if time:
                start = min(start, float(time))
                end = max(end, float(time) + float(fields.get("duration_time", 0)))
    if probe.returncode != 0 or end <= start:
        raise Refused(_DAMAGED)
    print(json.dumps({"seconds": round(end - start, 6), "video": video}))


def _mp3(source: IO[bytes]) -> None:
    output = ["-vn", "-ac", "1", "-ar", "16000", "-b:a", "32k", "-f", "mp3", "-"]
    command = [program.require("ffmpeg", "ffmpeg"), "-nostdin", *_INPUT, *output]
    if subprocess.run(command, stdin=source, stderr=subprocess.DEVNULL).returncode != 0:
        raise Refused(_DAMAGED)


program.run(main)
