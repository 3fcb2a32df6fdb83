package prometheus

import (
	"bytes"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

// FuzzAnswer takes any answer through the decoder. What is accepted must be JSON, and must not be once it is cut short.
func FuzzAnswer(f *testing.F) {
	f.Add([]byte(`{"status":"success","data":{"resultType":"vector","result":[{"metric":{"job":"a"},"value":[1.5,"NaN"]}]},"warnings":["w"]}`))
	f.Add([]byte(`{"status":"success","data":[{"job":"a"}]}`))
	f.Add([]byte(`{"status":"error","errorType":"timeout","error":"e","data":null}`))
	f.Fuzz(func(t *testing.T, answer []byte) {
		for _, data := range []func(*jsontext.Decoder) error{vector(func(labels, float64, float64) {}), list(func(labels) {})} {
			if _, err := readEnvelope(bytes.NewReader(answer), data); err != nil {
				continue
			}
			first, err := jsontext.NewDecoder(bytes.NewReader(answer), jsontext.AllowInvalidUTF8(true)).ReadValue()
			if err != nil {
				t.Fatalf("accepted what is not JSON: %v", err)
			}
			if _, err := readEnvelope(bytes.NewReader(first[:len(first)-1]), data); err == nil {
				t.Fatal("accepted an answer that was cut short")
			}
		}
	})
}
