;;; The utterance types and the synthesis method that voice_festoon selects; see festoon.scm.

(defvar festoon_sample_rate 16000)  ; of the latest waveform

(define (festoon_get_token_text utt)
  (let ((text "") (token (utt.relation.first utt 'Token)))
    (while token
      (let ((mark (if (string-equal (item.feat token "EMPH") "1") "*" ""))
            (get_text (lambda (name) (let ((value (item.feat token name)))
                                       (if (string-equal value "0") "" value)))))
        (set! text (string-append text " " (get_text "prepunctuation")
                                  mark (item.name token) mark (get_text "punc"))))
      (set! token (item.next token)))
    text))

(define (festoon_load_utterance utt)
  (mapcar (lambda (name) (utt.relation.delete utt name)) (utt.relationnames utt))
  (utt.load utt (festoon_get_path "utterance"))
  (utt.set_feat utt "filename" "")
  (utt.set_feat utt "festoon_tokens" (festoon_get_token_text utt))
  utt)

(define (festoon_analyze_text utt text)
  (festoon_prepare_analysis)
  (festoon_write_input text)
  (festoon_send_request "utterance")
  (festoon_load_utterance utt))

(define (Festoon_Text utt)
  "(Festoon_Text UTT)
Build the relations from Token to Intonation for the Text utterance UTT, without times."
  (festoon_analyze_text utt (read-from-string (utt.feat utt 'iform))))

(define (Festoon_Tokens utt)
  "(Festoon_Tokens UTT)
Build the same relations from UTT's tokens, unless Festoon has built them from those tokens."
  (let ((text (festoon_get_token_text utt)))
    (if (and (utt.relation.present utt 'Dependency)
             (string-equal text (utt.feat utt "festoon_tokens")))
        utt
        (festoon_analyze_text utt text))))

(define (Festoon_PostLex utt)
  "(Festoon_PostLex UTT)
Apply the voice's postlexical rules, except vowel reduction and possessives, which Festoon has done."
  (cond
   ((not (eq? (Parameter.get 'PostLex_Method) Classic_PostLex)) (PostLex utt))
   ((consp postlex_rules_hooks) (apply_hooks (remove postlex_apos_s_check postlex_rules_hooks) utt))
   (t (apply_hooks postlex_rules_hooks utt)))
  utt)

(define (festoon_set_prosody segment prosody)
  (item.set_feat segment "end" (car prosody))
  (if (cadr prosody)
      (let ((parent (utt.relation.append (item.get_utt segment) 'Target segment)))
        (mapcar (lambda (target)
                  (let ((item (item.append_daughter parent)))
                    (item.set_feat item "pos" (car target))
                    (item.set_feat item "f0" (cadr target))))
                (cadr prosody)))))

(define (festoon_needs_shaping? utt)
  (or (string-equal (utt.feat utt "festoon_markup") "1")
      (member nil (mapcar (lambda (word) (string-equal (item.feat word "festoon_emphasis") "0"))
                          (utt.relation.items utt 'Word)))))

(define (festoon_synthesizes?)
  (equal? (format nil "%l" (Parameter.get 'Synth_Method)) "Festoon"))

(define (Festoon_Prosody utt)
  "(Festoon_Prosody UTT)
Run the voice's duration and F0 models, then apply emphasis and prosody markup to their results.
HTS and neural voices predict their own, so for them this runs only if a hook may read the results."
  (if (and (utt.relation.first utt 'Segment)
           (or (not (festoon_synthesizes?))
               (and after_analysis_hooks (not (equal? festoon_voice festoon_server_voice)))))
      (begin
        (Duration utt)
        (Int_Targets utt)
        (if (and (not (festoon_synthesizes?)) (festoon_needs_shaping? utt))
            (let ((prosody (festoon_send_utterance "shape" utt)))
              (utt.relation.create utt 'Target)
              (mapcar festoon_set_prosody (utt.relation.items utt 'Segment) prosody)))))
  utt)

(define (Festoon_Wave_Synth utt)
  "(Festoon_Wave_Synth UTT)
Run Wave_Synth, then apply volume markup. UniSyn crashes without segments, so skip it then."
  (if (utt.relation.first utt 'Segment)
      (Wave_Synth utt)
      (let ((wave (wave.resize nil 0 1)))
        (wave.set_sample_rate wave festoon_sample_rate)
        (item.set_feat (utt.relation.append (utt.relation.create utt 'Wave) 'Wave) "wave" wave)))
  (if (utt.relation.present utt 'Wave)
      (begin
        (set! festoon_sample_rate (get_param 'sample_rate (wave.info (utt.wave utt)) 0))
        (if (and (string-equal (utt.feat utt "festoon_volume") "1") (not (festoon_synthesizes?)))
            (begin
              (utt.save.wave utt (festoon_get_path "wave") 'riff)
              (festoon_send_utterance "amplify" utt)
              (utt.import.wave utt (festoon_get_path "wave"))))))
  utt)

(define (festoon_run_hts utt phones speed)
  "(festoon_run_hts UTT PHONES SPEED)
Play the label file. The engine times only segments that have its PHONES, such as Merlin's sil."
  (let ((params hts_engine_params)
        (segments (utt.relation.items utt 'Segment))
        (names (mapcar item.name (utt.relation.items utt 'Segment))))
    (set! hts_output_params (list (list "-labelfile" (festoon_get_path "labels"))))
    (set! hts_engine_params (cons (list "-r" speed) params))
    (mapcar item.set_name segments phones)
    (HTS_Synthesize utt)
    (mapcar item.set_name segments names)
    (set! hts_engine_params params)))

(define (festoon_import_wave utt end_times)
  (utt.import.wave utt (festoon_get_path "wave"))
  (mapcar (lambda (segment end) (item.set_feat segment "end" end))
          (utt.relation.items utt 'Segment)
          end_times))

;; The labels come from the relations as they are now, so that edits to them are heard.
(defSynthType Festoon
  (apply_hooks hts_synth_pre_hooks utt)
  (festoon_ensure_server)
  ;; Festival's HTS module reads the speed -r, but not Duration_Stretch.
  (let ((speed (/ (parse-number (get_param "-r" hts_engine_params 1.0))
                  (parse-number (Parameter.get 'Duration_Stretch)))))
    (festoon_write_input (format nil "%s\n%f" (pwd) speed))
    (let ((reply (festoon_send_utterance "synthesize" utt)))
      (if (equal? (car reply) "wave")
          (festoon_import_wave utt (cdr reply))
          (festoon_run_hts utt (cdr reply) speed))))
  (apply_hooks hts_synth_post_hooks utt)
  utt)

(defvar festoon_utt_types
  (let ((modules '((Festoon_PostLex utt) (Festoon_Prosody utt) (Festoon_Wave_Synth utt))))
    (list (append '(Text (Festoon_Text utt)) modules)
          (append '(Tokens (Festoon_Tokens utt)) modules))))

(define (festoon_tts_file file)
  "(festoon_tts_file FILE)
Speak FILE, or standard input for -, a sentence at a time. The server splits the sentences."
  (if (not (or (string-equal file "-") (probe_file file)))
      (festoon_raise_error (string-append "cannot read " file)))
  (festoon_prepare_analysis)
  (setenv "FESTOON_FILE" file)
  (system "cat -- \"$FESTOON_FILE\" > \"$FESTOON_DIRECTORY/input\"")
  (let ((reply (festoon_send_request (if (symbol-bound? 'argv) "script_document" "document")))
        (is_first t))  ; text2wave needs an utterance, even an empty one
    (while (or reply is_first)
      (apply_hooks tts_hooks (festoon_load_utterance (Utterance Tokens nil)))
      (set! is_first nil)
      (set! reply (and reply (begin (festoon_prepare_analysis) (festoon_send_request "next")))))))
