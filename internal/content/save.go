package content

import (
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// extensions are the only endings that a server can bring about. None of them
// runs anything when it is opened, which rules out SVG and HTML.
var extensions = [...]struct{ mime, extension string }{
	{"image/png", ".png"}, {"image/jpeg", ".jpg"}, {"image/gif", ".gif"}, {"image/webp", ".webp"},
	{"image/bmp", ".bmp"}, {"image/avif", ".avif"}, {"image/tiff", ".tiff"}, {"image/svg+xml", ".svg.txt"},
	{"audio/wave", ".wav"}, {"audio/wav", ".wav"}, {"audio/x-wav", ".wav"}, {"audio/mpeg", ".mp3"},
	{"audio/ogg", ".ogg"}, {"application/ogg", ".ogg"}, {"audio/flac", ".flac"}, {"audio/mp4", ".m4a"},
	{"video/mp4", ".mp4"}, {"video/webm", ".webm"},
	{"application/pdf", ".pdf"}, {"application/zip", ".zip"}, {"application/gzip", ".gz"}, {"application/x-gzip", ".gz"},
	{"application/json", ".json"}, {"text/markdown", ".md"}, {"text/plain", ".txt"},
}

// Save writes the part to a new file in dir, and returns its path. The name is
// never the server's, and nothing that exists is replaced or followed.
func (p Part) Save(dir string) (path string, err error) {
	data, name, extension := []byte(nil), "mcpknock-text", ".txt"
	if p.Binary() {
		if data, err = p.Bytes(); err != nil {
			return "", err
		}
		name, extension = "mcpknock-"+string(p.Kind), extensionOf(p.MIME, data)
	} else if data = []byte(p.Text); json.Valid(data) {
		extension = ".json"
	}
	file, err := createNew(filepath.Join(dir, name), extension)
	if err != nil {
		return "", err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// extensionOf believes the bytes before the claim, except that any text looks plain.
func extensionOf(claimed string, data []byte) string {
	types := []string{mediaType(http.DetectContentType(data)), mediaType(claimed)}
	if strings.HasPrefix(types[0], "text/") {
		types = []string{types[1], "text/plain"}
	}
	for _, mime := range types {
		for _, known := range extensions {
			if known.mime == mime {
				return known.extension
			}
		}
	}
	return ".bin"
}

// createNew numbers the name until it is free. A result may be private, so
// only its owner can read the file.
func createNew(name, extension string) (*os.File, error) {
	path := name + extension
	for n := 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if !errors.Is(err, fs.ErrExist) {
			return file, err
		}
		path = name + "-" + strconv.Itoa(n) + extension
	}
}
