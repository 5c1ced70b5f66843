INCLUDE parts\chapter.ink
Main, with {coins} coins.
-> chapter
