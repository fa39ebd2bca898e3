package convert

import (
	"encoding/base64"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// IsText reports whether Terraform can hold the bytes as a string, which it would otherwise refuse or normalise.
func IsText(bytes string) bool {
	return utf8.ValidString(bytes) && norm.NFC.IsNormalString(bytes)
}

// CheckBase64 is the rule for attribute.Check. Its error does not quote the text.
func CheckBase64(text string) error {
	if _, err := base64.StdEncoding.DecodeString(text); err != nil {
		return errors.New("it must be standard base64, as base64encode and filebase64 write it")
	}
	return nil
}

// DecodeBase64 reads text that CheckBase64 has passed.
func DecodeBase64(text string) string {
	bytes, _ := base64.StdEncoding.DecodeString(text)
	return string(bytes)
}

// EncodeBase64 keeps the line breaks of the prior text if that holds the same bytes.
func EncodeBase64(prior, bytes string) string {
	if DecodeBase64(prior) == bytes {
		return prior
	}
	return base64.StdEncoding.EncodeToString([]byte(bytes))
}
