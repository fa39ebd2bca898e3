package postgresql

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	notAlphanumeric = regexp.MustCompile(`[^A-Z0-9]`)
	// serverEncoding matches the names that a database's encoding reads back as, without their underscores.
	serverEncoding = regexp.MustCompile(
		`^(UTF8|SQLASCII|LATIN([1-9]|10)|WIN(866|874|125[0-8])|ISO8859[5-8]|KOI8[RU]|EUC(CN|JP|KR|TW|JIS2004)|MULEINTERNAL)$`)
	encodingAliases = map[string]string{
		"UNICODE": "UTF8", "KOI8": "KOI8R", "ALT": "WIN866", "WIN": "WIN1251", "ABC": "WIN1258",
		"TCVN": "WIN1258", "TCVN5712": "WIN1258", "VSCII": "WIN1258",
		"ISO88591": "LATIN1", "ISO88592": "LATIN2", "ISO88593": "LATIN3", "ISO88594": "LATIN4", "ISO88599": "LATIN5",
		"ISO885910": "LATIN6", "ISO885913": "LATIN7", "ISO885914": "LATIN8", "ISO885915": "LATIN9", "ISO885916": "LATIN10",
	}
)

// CanonicalEncoding returns one name for all that the server takes for the same encoding.
func CanonicalEncoding(name string) (string, error) {
	canonical := strings.Replace(notAlphanumeric.ReplaceAllString(strings.ToUpper(name), ""), "WINDOWS", "WIN", 1)
	if usual, ok := encodingAliases[canonical]; ok {
		canonical = usual
	}
	if !serverEncoding.MatchString(canonical) {
		return "", fmt.Errorf("%q is not an encoding that a database can have, such as UTF8 or LATIN1", name)
	}
	return canonical, nil
}
