package private

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// Encoded is a Store that reads and writes private state as the protocol carries it.
type Encoded map[string][]byte

// Decode returns false for what only the Plugin Framework may handle, such as the keys that it keeps for itself.
func Decode(private []byte) (Encoded, bool) {
	decoded := Encoded{}
	if len(private) > 0 && (json.Unmarshal(private, &decoded) != nil || decoded == nil) {
		return nil, false
	}
	for key := range decoded {
		if strings.HasPrefix(key, ".") {
			return nil, false
		}
	}
	return decoded, true
}

// GetKey implements Store.
func (e Encoded) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) { return e[key], nil }

// SetKey implements Store.
func (e Encoded) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	if e[key] = value; len(value) == 0 {
		delete(e, key)
	}
	return nil
}

// Bytes is the reverse of Decode.
func (e Encoded) Bytes() []byte {
	if len(e) == 0 {
		return nil
	}
	encoded, _ := json.Marshal(e) // Bytes always encode.
	return encoded
}
